import type { Ed25519PrivateKey } from '@libp2p/interface';
import { judgeBatch } from '../../backends/js/js.js';
import type { LoadedGame } from '../../games/module/loaded.js';
import { openMatch, type AnyMatch } from '../../games/open.js';
import type { LoadedKernel } from '../../games/plug-ins/loaded.js';
import { commonRules } from '../../games/settings.js';
import { keyFromSeed, systemCrypto, peerIdOf } from '../../net/crypto.js';
import { MatchCache } from '../../net/match-cache.js';
import { sharingSignatures } from '../../net/shared-signatures.js';
import { Cadence } from '../../protocol/cadence.js';
import { readCharter } from '../../protocol/charter.js';
import type { Bytes, Identity, Signer } from '../../protocol/crypto.js';
import { Charter, Member, type Rules, type Signed } from '../../protocol/generated/wire.js';
import { LIMITS } from '../../protocol/limits.js';
import { Lobby } from '../../protocol/lobby.js';
import { withCode, type CustomCode } from '../adversaries/custom.js';
import { playsRace } from '../scenario/game.js';
import { nearSeatsOf } from '../scenario/near-seats.js';
import { settingsOf, type Scenario } from '../scenario/schema.js';
import { hasSectors, sectorsOf } from '../scenario/sectors.js';
import { staysOf } from '../scenario/stays.js';
import type { Remarks, Route } from '../tracks/route.js';
import { moduleEntrants, raceEntrants } from './entrants.js';
import { admissionFor } from './matchmaker.js';
import { regionsOf } from './regions.js';
import { assignRoles, isHonest, type Role } from './roles.js';
import { SIGNATURES } from './signatures.js';

export { isHonest };

/** One peer, as the harness knows it wherever it runs. */
export interface RosterEntry extends Role {
  id: string;
  identity: Pick<Identity, 'index'>;
  /** Set if it flies a recorded track. */
  route?: Route;
  /** Set for a newcomer. */
  admission?: Signed;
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

/** Every newcomer is enrolled, so `peers` counts all who ever play. A peer's own roster learns of them by packets. */
export function matchOf(
  { scenario, charter, plugIns, game, roster }: Participants,
  /** Where threads play it between them: their `signatureMemory`. */
  signatures?: SharedArrayBuffer,
): AnyMatch {
  // Each of thousands of peers checks every proof. Proofs that are written are checked by the reference too.
  const run = hasSectors(scenario) ? judgeBatch : undefined;
  const own = SIGNATURES[scenario.network.signatures].crypto;
  const crypto = signatures ? sharingSignatures(own, signatures) : own;
  const cache = new MatchCache();
  const match = openMatch(crypto, readCharter(crypto, charter), { plugIns, game, run, cache });
  for (const { admission } of roster) if (admission) match.enrol(match.readAdmission(admission)!);
  return match;
}

/** The cadence is no part of the charter, so a seed flies the same race at any update rate. */
export function cadenceOf({ game, network }: Scenario): Cadence | undefined {
  return network.update_rate > 0 ? new Cadence(game.tick_rate, network.update_rate) : undefined;
}

/** Nor is the podium, so a seed flies the same race with one or without. */
export function podiumSizeOf({ referees, peers, churn }: Scenario): number {
  if (referees.podium !== 'all') return referees.podium;
  return churn ? LIMITS.members : peers;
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
  credentials.push(...setup.newcomers);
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
  /** Under churn: the admitter, and those whom it admits. Their secrets follow from the seed. */
  matchmaker?: Signer;
  newcomers: Credentials[];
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
  const { crypto, signerFor } = SIGNATURES[scenario.network.signatures];
  const secretOf = (purpose: string): Bytes => secretFor(scenario.seed, purpose);
  const matchmaker = scenario.churn && signerFor(await keyFromSeed(secretOf('key/matchmaker')));
  const newcomers: Credentials[] = [];
  for (const index of [...staysOf(scenario).keys()].slice(scenario.peers))
    newcomers.push(await credentialsOf(scenario, index, secretOf));
  const admitter = matchmaker?.publicKey ?? rules.admitter;
  const lobby = new Lobby(crypto, { ...rules, admitter, game: id }, entries);
  return { scenario, remarks, lobby, matchmaker, newcomers, ...entrants };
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
  { scenario, plugIns, game, remarks, routes, matchmaker, newcomers }: Setup,
  charter: Bytes,
  code: CustomCode = {},
): Participants {
  const stays = staysOf(scenario);
  const roster = Charter.decode(charter).members.map((member, index): RosterEntry => ({
    // When it is asked for, which in a thread is never.
    get id() {
      return peerIdOf(Member.decode(member).publicKey);
    },
    identity: { index },
    route: routes?.[index],
    stay: stays[index],
    faults: [],
  }));
  const { crypto } = SIGNATURES[scenario.network.signatures];
  const terms = matchmaker && { crypto, charter: readCharter(crypto, charter) };
  for (const { identity } of newcomers) {
    const { index, signer } = identity;
    const stay = stays[index];
    const admission = admissionFor(terms!, matchmaker!, identity, stay);
    roster.push({
      id: peerIdOf(signer.publicKey),
      identity: { index },
      admission,
      stay,
      faults: [],
    });
  }
  assignRoles(withCode(scenario, code), roster);
  return { scenario, plugIns, game, remarks, charter, roster };
}
