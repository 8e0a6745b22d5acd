// What a match needs of Node's heap, which is limited whatever memory the machine has.
import { totalmem } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { InputError } from '../../io/input-error.js';
import { Schedule } from '../../protocol/schedule.js';
import { DECODED_EPOCHS } from '../../referee/history.js';
import { podiumSizeOf, rulesOf } from '../participants/participants.js';
import type { Scenario } from '../scenario/schema.js';
import { mostOnline, staysOf } from '../scenario/stays.js';
import { usesGossipSub } from '../scenario/transport.js';
import { sum } from '../score/fraction.js';

/** The scorer keeps a Map of the segments, and a Map holds 2²⁴ entries. */
const MOST_SEGMENTS = 16_000_000;

/** Bytes for each peer. What is on the heap was measured, and then doubled to leave the collector room. */
const BYTES = {
  /** An envelope as it is sent. A sampled segment takes the most for each tick. */
  packet: { envelope: 250, tick: 3, vote: 60 },
  /** The same once it is decoded, which the peers of one process share. */
  decoded: { envelope: 9000, tick: 7, vote: 1500 },
  /** With sectors, an older one is only its packet, which its keepers share. */
  kept: { envelope: 2000, tick: 3, vote: 60 },
  /** Without sectors: what each other peer notes of a retained envelope. */
  noted: { envelope: 100, tick: 0, vote: 260 },
  /** With sectors, and the default seats and keepers. */
  sectors: 240_000,
  /** What each thread knows of every member: its key, its place in each shuffle, and its links. */
  known: 5000,
  /** A claim to a place on the podium, and each page of its chain. */
  place: { claim: 2000, page: 200 },
  /** What the scorer keeps of a segment to the end, and what its mover needs besides the packet. */
  segment: 1000,
  conviction: 300,
  /** Under churn: what each peer keeps of a member that has gone, and what the process does. */
  member: { noted: 4000, own: 40_000 },
  /** An event, or a recorded misbehaviour. */
  entry: 300,
};
/** What a thread takes whatever it plays: its nursery, and its own copy of the compiled code. */
const THREAD_MIB = 350;
/** V8 lets a heap grow to four times what is live. Collecting sooner costs time, so it is only for a match that could fill the machine. */
const GROWTH = { most: 4, slower: '--heap-growing-percent=50' };
const MIB = 2 ** 20;

function memoryMib(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity) / MIB;
}

export function heapLimitMib(): number {
  return Math.floor(getHeapStatistics().heap_size_limit / MIB);
}

/** In MiB. Over several `threads`, it is the sum of theirs. */
export function heapFor(scenario: Scenario, keepsEvents = false, threads = 1): number {
  const rules = rulesOf(scenario);
  const { playEpochs, lastEpoch, retainedEpochs, pageEpochs } = new Schedule(rules);
  const { cheaters, corrupt_referees: liars } = scenario;
  // A peer that has left is freed, and each newcomer takes a founder's part.
  const stays = staysOf(scenario);
  const [peers, members] = [mostOnline(stays), stays.length];
  const total = (entries: { count: number }[]): number => sum(entries, ({ count }) => count);
  const votes = rules.sampleRate * (rules.seats + rules.hiddenSeats);
  const sizeOf = ({ envelope, tick, vote }: typeof BYTES.packet, cast = votes): number =>
    envelope + tick * rules.epochTicks + vote * cast;
  const retained = Math.min(lastEpoch, retainedEpochs);
  const decodings = usesGossipSub(scenario) ? peers : threads;
  const decoded = rules.sectors ? Math.min(retained, DECODED_EPOCHS) : retained;
  const envelopes = decoded * sizeOf(BYTES.decoded) + (retained - decoded) * sizeOf(BYTES.kept);
  // With sectors, a thread holds an envelope only if one of its keepers is there.
  const holders = rules.sectors
    ? decodings * (1 - (1 - 1 / decodings) ** rules.sectors.keepers)
    : decodings;
  const history =
    holders * envelopes +
    (threads - 1) * BYTES.known +
    (rules.sectors ? BYTES.sectors : retained * peers * sizeOf(BYTES.noted));
  const ownChain = (lastEpoch - retained) * sizeOf(BYTES.packet);

  // A place's chain has no votes. Its mover decodes it to make the pages, and the others as they come.
  const chain = playEpochs * (1 + decodings) * sizeOf(BYTES.decoded, 0);
  // A peer that still holds a part of the chain makes those pages itself.
  const ownPages = rules.sectors ? 0 : retained * sizeOf(BYTES.packet, 0);
  const place = BYTES.place.claim + (BYTES.place.page * playEpochs) / pageEpochs;
  const podium = Math.min(peers, podiumSizeOf(scenario)) * (place + ownPages + chain / peers);

  // An acquitter is convicted only along with a cheater, about two for each.
  const convicts = 3 * total(cheaters) + total(liars.filter(({ lie }) => lie !== 'acquit'));
  const verdicts = Math.min(members, (convicts * members) / scenario.peers);
  const misbehaviours = (playEpochs * (total(cheaters) + votes * total(liars))) / scenario.peers;
  // Each vote may have a call before it.
  const events = keepsEvents ? 2 * votes * playEpochs + verdicts + misbehaviours : 0;
  const record =
    BYTES.segment * playEpochs +
    BYTES.conviction * verdicts +
    BYTES.entry * (misbehaviours + events);
  const departed = scenario.churn ? members * (BYTES.member.noted + BYTES.member.own / peers) : 0;
  return Math.ceil((peers * (history + ownChain + podium + record + departed)) / MIB);
}

/** How many copies of the largest scenario the machine can play at once. */
export function matchesThatFit(scenarios: readonly Scenario[]): number {
  const most = scenarios.reduce((mib, scenario) => Math.max(mib, heapFor(scenario)), 0);
  return Math.max(1, Math.floor(memoryMib() / most));
}

/** The most of `threads` among which the machine can hold the match. */
export function threadsThatFit(scenario: Scenario, threads: number): number {
  const needed = (): number => heapFor(scenario, false, threads) + threads * THREAD_MIB;
  while (threads > 1 && needed() > memoryMib()) threads--;
  return threads;
}

/** Node's flags for a process that can hold any of the matches. None if this one can, and an InputError if none can. */
export function heapFlagsFor(scenarios: readonly Scenario[], keepsEvents = false): string[] {
  const needed = scenarios.reduce((mib, one) => Math.max(mib, checkedHeap(one, keepsEvents)), 0);
  return needed > heapLimitMib() ? heapFlags(needed, memoryMib()) : [];
}

/** The limit comes first. It is the only one that NODE_OPTIONS takes. */
export function heapFlags(heapMib: number, machineMib: number): string[] {
  const limit = `--max-old-space-size=${heapMib}`;
  return GROWTH.most * heapMib > machineMib ? [limit, GROWTH.slower] : [limit];
}

function checkedHeap(scenario: Scenario, keepsEvents: boolean): number {
  const refusal = (problem: string): InputError =>
    new InputError({ source: scenario.name }, problem);
  const rules = rulesOf(scenario);
  const segments = scenario.peers * new Schedule(rules).playEpochs;
  if (segments > MOST_SEGMENTS) {
    throw refusal(
      `its peers and epochs make ${segments} segments, and the most is ${MOST_SEGMENTS}; use fewer peers or seconds, or a longer epoch`,
    );
  }
  const [needed, memory] = [heapFor(scenario, keepsEvents), memoryMib()];
  if (needed <= memory) return needed;
  const fewer = `peers, ${rules.sectors ? 'cheaters' : 'seats'}, audits, seconds or places on the podium`;
  throw refusal(
    `this match needs about ${Math.ceil(needed / 1024)} GB, and the machine has ${Math.floor(memory / 1024)}; use fewer ${fewer}`,
  );
}
