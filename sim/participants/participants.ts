import type { Ed25519PrivateKey } from '@libp2p/interface';
import { judgeBatch } from '../../backends/js/js.js';
import type { LoadedGame } from '../../games/module/loaded.js';
import { openMatch, type AnyMatch } from '../../games/open.js';
import type { LoadedKernel } from '../../games/plug-ins/loaded.js';
import { commonRules } from '../../games/settings.js';
import { keyFromSeed, systemCrypto, peerIdOf } from '../../net/crypto.js';
import { MatchCache } from '../../net/match-cache.js';
import { Cadence } from '../../protocol/cadence.js';
import { readCharter } from '../../protocol/charter.js';
import { shuffled, type Bytes, type Identity } from '../../protocol/crypto.js';
import { Charter, Member, type Rules } from '../../protocol/generated/wire.js';
import { Lobby } from '../../protocol/lobby.js';
import type { Cheater } from '../adversaries/cheats.js';
import { withCode, type CustomCode } from '../adversaries/custom.js';
import type { CorruptReferee, Fault } from '../scenario/adversaries.js';
import { playsRace } from '../scenario/game.js';
import { nearSeatsOf } from '../scenario/near-seats.js';
import { randomFor } from '../scenario/random.js';
import { settingsOf, type Scenario } from '../scenario/schema.js';
import { hasSectors, sectorsOf } from '../scenario/sectors.js';
import type { Remarks, Route } from '../tracks/route.js';
import { moduleEntrants, raceEntrants } from './entrants.js';
import { gathered, regionsOf } from './regions.js';
import { SIGNATURES } from './signatures.js';

export type Lying = Omit<CorruptReferee, 'count'>;

/** One peer, as the harness knows it wherever it runs. */
export interface RosterEntry {
  id: string;
  identity: Pick<Identity, 'index'>;
  /** Set if it flies a recorded track. */
  route?: Route;
  cheating?: Cheater;
  lying?: Lying;
  /** Set if a person may fly it. */
  human?: true;
  faults: Fault[];
}

/** What only the process that runs a peer knows of it. */
export interface Credentials {
  key: Ed25519PrivateKey;
  identity: Identity;
}

export type Participant = RosterEntry & Credentials;

/** Who plays, under what charter. A match and its baselines share one. */
export interface Participants<Who extends RosterEntry = RosterEntry> {
  scenario: Scenario;
  charter: Bytes;
  /** The code of those that the charter names. */
  plugIns: LoadedKernel[];
  /** Unset for the race. */
  game?: LoadedGame;
  roster: Who[];
  /** On the files that the tracks came from. */
  remarks: Remarks;
}

export function secretFor(seed: number, purpose: string): Bytes {
  return systemCrypto.hash(new TextEncoder().encode(`scrutineer/seed/${seed}/${purpose}`));
}

export function matchOf({ scenario, charter, plugIns, game }: Participants): AnyMatch {
  // Each of thousands of peers checks every proof. Proofs that are written are checked by the reference too.
  const run = hasSectors(scenario) ? judgeBatch : undefined;
  const { crypto } = SIGNATURES[scenario.network.signatures];
  const cache = new MatchCache();
  return openMatch(crypto, readCharter(crypto, charter), { plugIns, game, run, cache });
}

export function isHonest({ cheating, lying }: RosterEntry): boolean {
  return !cheating && !lying;
}

/** The cadence is no part of the charter, so a seed flies the same race at any update rate. */
export function cadenceOf({ game, network }: Scenario): Cadence | undefined {
  return network.update_rate > 0 ? new Cadence(game.tick_rate, network.update_rate) : undefined;
}

/** Nor is the podium, so a seed flies the same race with one or without. */
export function podiumSizeOf({ referees, peers }: Scenario): number {
  return referees.podium === 'all' ? peers : referees.podium;
}

export function colludersIn({ roster }: Participants): Set<number> {
  return new Set([...roster.keys()].filter((peer) => !isHonest(roster[peer])));
}

/** Holds the lobby for every peer in this process, with secrets that follow from the seed. */
export async function participantsOf(
  scenario: Scenario,
  code: CustomCode = {},
): Promise<Participants<Participant>> {
  const setup = await setUpMatch(scenario);
  const { lobby } = setup;
  const credentials: Credentials[] = [];
  for (let index = 0; index < scenario.peers; index++)
    credentials.push(
      await credentialsOf(scenario, index, (purpose) => secretFor(scenario.seed, purpose)),
    );
  const links = lobby.lock(credentials.map(({ identity }) => lobby.apply(identity)));
  const participants = participantsIn(setup, lobby.close(links), code);
  const roster = participants.roster.map((entry, index) => ({ ...entry, ...credentials[index] }));
  return { ...participants, roster };
}

export async function credentialsOf(
  { network }: Scenario,
  index: number,
  secretOf: (purpose: string) => Bytes,
): Promise<Credentials> {
  const key = await keyFromSeed(secretOf(`key/${index}`));
  const signer = SIGNATURES[network.signatures].signerFor(key);
  return { key, identity: { index, signer, secret: secretOf(`secret/${index}`) } };
}

/** A scenario with its files read, and a lobby that waits for applications. */
export interface Setup extends Omit<Participants, 'charter' | 'roster'> {
  lobby: Lobby;
  routes?: readonly Route[];
}

/** Reads the scenario's files, and runs its code. The charter owes nothing to who will cheat. Throws an InputError. */
export async function setUpMatch(scenario: Scenario): Promise<Setup> {
  const remarks: Remarks = { assumptions: [], warnings: [] };
  const rules = rulesOf(scenario);
  const { id, data, ...entrants } = playsRace(scenario)
    ? await raceEntrants(scenario, rules.ticks, remarks)
    : await moduleEntrants(scenario);
  const regions = rules.nearSeats && regionsOf(scenario);
  const entries = data.map((one, i) => ({ data: one, region: regions?.[i] }));
  const { crypto } = SIGNATURES[scenario.network.signatures];
  const lobby = new Lobby(crypto, { ...rules, game: id }, entries);
  return { scenario, remarks, lobby, ...entrants };
}

/** The protocol's rules, without the game. */
export function rulesOf(scenario: Scenario): Rules {
  const { referees } = scenario;
  return {
    ...commonRules(settingsOf(scenario)),
    majority: referees.tally === 'majority',
    eject: referees.penalty === 'eject',
    sectors: sectorsOf(scenario),
    nearSeats: nearSeatsOf(scenario),
  };
}

/** Reads the roster from the lobby's charter, and draws who cheats, lies or suffers faults. */
export function participantsIn(
  { scenario, plugIns, game, remarks, routes }: Setup,
  charter: Bytes,
  code: CustomCode = {},
): Participants {
  const roster = Charter.decode(charter).members.map((member, index): RosterEntry => ({
    id: peerIdOf(Member.decode(member).publicKey),
    identity: { index },
    route: routes?.[index],
    faults: [],
  }));
  assignRoles(withCode(scenario, code), roster);
  return { scenario, plugIns, game, remarks, charter, roster };
}

function assignRoles(scenario: Scenario, roster: RosterEntry[]): void {
  const { seed, cheaters, corrupt_referees, network } = scenario;
  const dishonest = [...cheaters, ...corrupt_referees].reduce((sum, { count }) => sum + count, 0);
  const lots = shuffled(roster.length, randomFor(seed, 'parts'));
  const order = gathered(scenario, lots, dishonest).map((index) => roster[index]);
  const free = [...order];
  for (const entry of cheaters) {
    for (const participant of free.splice(0, entry.count)) {
      participant.cheating = entry;
      participant.lying = entry.lie && { lie: entry.lie, start: 0 };
    }
  }
  for (const entry of corrupt_referees)
    for (const participant of free.splice(0, entry.count)) participant.lying = entry;
  for (const participant of free.slice(free.length - (scenario.humans ?? 0)))
    participant.human = true;

  // Faults strike honest peers first, and each fault goes on from where the last left off.
  let struck = 0;
  for (const fault of network.faults) {
    const queue = [
      ...free.slice(struck % free.length),
      ...free.slice(0, struck % free.length),
      ...order.slice(0, -free.length),
    ];
    for (const participant of queue.slice(0, fault.count)) participant.faults.push(fault);
    struck += fault.count;
  }
}
