import type { Ed25519PrivateKey } from '@libp2p/interface';
import seedrandom from 'seedrandom';
import { judgeBatch } from '../../backends/js/js.js';
import { charterVersion, openMatch } from '../../games/open.js';
import type { LoadedKernel } from '../../games/plug-ins/load.js';
import type { RaceMatch } from '../../games/race/race.js';
import { keyFromSeed, nodeCrypto, peerIdOf } from '../../net/crypto.js';
import { MatchCache } from '../../net/match-cache.js';
import type { Identity } from '../../peer/author.js';
import { Cadence } from '../../protocol/cadence.js';
import { NO_BYTES, shuffled, type Bytes } from '../../protocol/crypto.js';
import { Charter, type KernelId, type Rules } from '../../protocol/generated/wire.js';
import { apply, Lobby, type Entry } from '../../protocol/lobby.js';
import { Schedule } from '../../protocol/schedule.js';
import { TicketChain } from '../../protocol/tickets.js';
import type { Cheater } from '../adversaries/cheats.js';
import { withCode, type CustomCode } from '../adversaries/custom.js';
import type { CorruptReferee, Fault } from '../scenario/adversaries.js';
import { nearSeatsOf } from '../scenario/near-seats.js';
import type { Scenario } from '../scenario/schema.js';
import { hasSectors, sectorsOf } from '../scenario/sectors.js';
import { designIn, limitsIn } from '../scenario/ships.js';
import { hasSurroundings, hullsOf, surroundingsOf } from '../scenario/surroundings.js';
import { dealRoutes } from '../tracks/deal.js';
import type { Remarks, Route } from '../tracks/route.js';
import { loadKernels } from './kernels.js';
import { gathered, regionsOf } from './regions.js';
import { SIGNATURES, type Signatures } from './signatures.js';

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

export interface Applicant extends Credentials {
  application: Bytes;
  /** Not to be shown before the roster is locked. */
  link: Bytes;
}

/** Who plays, under what charter. A match and its baselines share one. */
export interface Participants<Who extends RosterEntry = RosterEntry> {
  scenario: Scenario;
  charter: Bytes;
  /** The code of those that the charter names. */
  plugIns: LoadedKernel[];
  roster: Who[];
  /** On the files that the tracks came from. */
  remarks: Remarks;
}

/** Each purpose has its own stream, so that changing one part of a scenario leaves the rest as it was. */
export function randomFor(seed: number, purpose: string): () => number {
  return seedrandom.alea(`${seed}/${purpose}`);
}

export function secretFor(seed: number, purpose: string): Bytes {
  return nodeCrypto.hash(new TextEncoder().encode(`scrutineer/seed/${seed}/${purpose}`));
}

export function matchOf({ scenario, charter, plugIns }: Participants): RaceMatch {
  // Each of thousands of peers checks every proof. Proofs that are written are checked by the reference too.
  const run = hasSectors(scenario) ? judgeBatch : undefined;
  const { crypto } = SIGNATURES[scenario.network.signatures];
  return openMatch(crypto, charter, { plugIns, run, cache: new MatchCache() });
}

export function isHonest({ cheating, lying }: RosterEntry): boolean {
  return !cheating && !lying;
}

export function colludersIn({ roster }: Participants): Set<number> {
  return new Set([...roster.keys()].filter((peer) => !isHonest(roster[peer])));
}

/** It is no part of the charter, so a seed flies the same race at any update rate. */
export function cadenceOf({ game, network }: Scenario): Cadence | undefined {
  return network.update_rate > 0 ? new Cadence(game.tick_rate, network.update_rate) : undefined;
}

/** Holds the whole lobby in memory, with secrets that follow from the seed. */
export async function participantsOf(
  scenario: Scenario,
  code: CustomCode = {},
): Promise<Participants<Participant>> {
  const enrolment = await Enrolment.open(scenario, code);
  const applicants: Applicant[] = [];
  for (let index = 0; index < scenario.peers; index++)
    applicants.push(
      await enrolment.applicant(index, (purpose) => secretFor(scenario.seed, purpose)),
    );
  enrolment.lock(applicants.map(({ application }) => application));
  const participants = enrolment.close(applicants.map(({ link }) => link));
  const roster = participants.roster.map((part, index) => participantOf(part, applicants[index]));
  return { ...participants, roster };
}

export function participantOf(part: RosterEntry, { key, identity }: Credentials): Participant {
  return { ...part, key, identity };
}

/** The steps from a scenario to its cast. The charter owes nothing to who will cheat. */
export class Enrolment {
  private readonly lobby: Lobby;

  private constructor(
    private readonly coded: Scenario,
    private readonly rules: Rules,
    private readonly entries: readonly Entry[],
    private readonly routes: readonly Route[] | undefined,
    private readonly rest: Pick<Participants, 'scenario' | 'plugIns' | 'remarks'>,
  ) {
    this.lobby = new Lobby(this.signatures.crypto, rules, charterVersion);
  }

  /** Reads the tracks, and runs the plug-ins. Throws an InputError. */
  static async open(scenario: Scenario, code: CustomCode = {}): Promise<Enrolment> {
    const { seed, peers } = scenario;
    const remarks: Remarks = { assumptions: [], warnings: [] };
    const routes = await dealRoutes(scenario, ticksOf(scenario), remarks);
    const designs = Array.from({ length: peers }, (_, index) =>
      designIn(scenario, randomFor(seed, `ship/${index}`)),
    );
    const ships = designs.map(
      (design, index) => routes?.[index].limits ?? limitsIn(scenario, design),
    );
    const hulls = hasSurroundings(scenario.physics) ? hullsOf(designs) : undefined;
    const { ids, plugIns } = await loadKernels(scenario, ships);
    const rules = rulesOf(scenario, ids);
    const regions = rules.nearSeats && regionsOf(scenario);
    const entries = ships.map((limits, index) => ({
      limits,
      track: routes?.[index].track,
      hull: hulls?.[index],
      region: regions?.[index],
    }));
    const rest = { scenario, plugIns, remarks };
    return new Enrolment(withCode(scenario, code), rules, entries, routes, rest);
  }

  async applicant(index: number, secretOf: (purpose: string) => Bytes): Promise<Applicant> {
    const key = await keyFromSeed(secretOf(`key/${index}`));
    const [signer, secret] = [this.signatures.signerFor(key), secretOf(`secret/${index}`)];
    const chain = new TicketChain(nodeCrypto, secret, new Schedule(this.rules).playEpochs);
    const identity = { index, signer, secret };
    return { key, identity, application: apply(signer, chain.tip), link: chain.firstLink };
  }

  /** Takes every peer's application, in order. Throws a ProtocolError. */
  lock(applications: readonly Bytes[]): void {
    this.entries.forEach((entry, index) =>
      this.lobby.admit(applications[index] ?? NO_BYTES, entry),
    );
    this.lobby.lock();
  }

  /** Takes every peer's first link, and hands out the parts. Throws a ProtocolError. */
  close(links: readonly Bytes[]): Participants {
    this.entries.forEach((_, index) => this.lobby.reveal(index, links[index] ?? NO_BYTES));
    const charter = this.lobby.close();
    const roster = Charter.decode(charter).members.map(({ publicKey }, index): RosterEntry => ({
      id: peerIdOf(publicKey),
      identity: { index },
      route: this.routes?.[index],
      faults: [],
    }));
    handOutParts(this.coded, roster);
    return { ...this.rest, charter, roster };
  }

  private get signatures(): Signatures {
    return SIGNATURES[this.coded.network.signatures];
  }
}

function ticksOf({ duration, game }: Scenario): number {
  return Math.round(duration * game.tick_rate);
}

export function rulesOf(scenario: Scenario, kernels: KernelId[]): Rules {
  const { game, referees } = scenario;
  return {
    tickRate: game.tick_rate,
    epochTicks: Math.round(game.epoch * game.tick_rate),
    ticks: ticksOf(scenario),
    targets: game.targets,
    scattered: game.course === 'scattered',
    seats: referees.seats,
    hiddenSeats: referees.hidden_seats,
    sampleRate: referees.sample_rate,
    majority: referees.tally === 'majority',
    eject: referees.penalty === 'eject',
    kernels,
    surroundings: surroundingsOf(scenario),
    sectors: sectorsOf(scenario),
    nearSeats: nearSeatsOf(scenario),
  };
}

function handOutParts(scenario: Scenario, roster: RosterEntry[]): void {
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
