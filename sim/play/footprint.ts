// What a match needs of Node's heap, which is limited whatever memory the machine has.
import { totalmem } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { InputError } from '../../io/input-error.js';
import { Schedule } from '../../protocol/schedule.js';
import { rulesOf } from '../participants/participants.js';
import type { Scenario } from '../scenario/schema.js';
import { usesGossipSub } from '../scenario/transport.js';
import { sum } from '../score/fraction.js';

/** The scorer keeps a Map of the segments, and a Map holds 2²⁴ entries. */
const MOST_SEGMENTS = 16_000_000;

/** Bytes for each peer. Measured, and then doubled to leave the collector room. */
const BYTES = {
  /** With the default seats and keepers. */
  sectors: { peer: 250_000, retainedEpoch: 4000 },
  /** Without sectors: a retained envelope as it is decoded, and each vote in it. */
  decoded: { envelope: 6000, vote: 2000 },
  /** Without sectors: what each other peer notes of that envelope, and of each vote. */
  noted: { envelope: 200, vote: 360 },
  /** What the scorer keeps to the end. */
  segment: 300,
  conviction: 300,
  /** An event, or a recorded misbehaviour. */
  entry: 300,
};
const MIB = 2 ** 20;

function memoryMib(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity) / MIB;
}

export function heapLimitMib(): number {
  return Math.floor(getHeapStatistics().heap_size_limit / MIB);
}

/** In MiB. */
export function heapFor(scenario: Scenario, keepsEvents = false): number {
  const rules = rulesOf(scenario);
  const { playEpochs, lastEpoch, retainedEpochs } = new Schedule(rules);
  const { peers, cheaters, corrupt_referees: liars } = scenario;
  const total = (entries: { count: number }[]): number => sum(entries, ({ count }) => count);
  const votes = rules.sampleRate * (rules.seats + rules.hiddenSeats);
  const retained = Math.min(lastEpoch, retainedEpochs);
  const perEnvelope = ({ envelope, vote }: typeof BYTES.noted): number => envelope + vote * votes;
  const decodings = usesGossipSub(scenario) ? peers : 1;
  const history = rules.sectors
    ? BYTES.sectors.peer + retained * BYTES.sectors.retainedEpoch
    : retained * (decodings * perEnvelope(BYTES.decoded) + peers * perEnvelope(BYTES.noted));

  // An acquitter is convicted only along with a cheater, about two for each.
  const convicts = 3 * total(cheaters) + total(liars.filter(({ lie }) => lie !== 'acquit'));
  const verdicts = Math.min(peers, convicts);
  const misbehaviours = (playEpochs * (total(cheaters) + votes * total(liars))) / peers;
  // Each vote may have a call before it.
  const events = keepsEvents ? 2 * votes * playEpochs + verdicts + misbehaviours : 0;
  const record =
    BYTES.segment * playEpochs +
    BYTES.conviction * verdicts +
    BYTES.entry * (misbehaviours + events);
  return Math.ceil((peers * (history + record)) / MIB);
}

/** How many copies of the largest scenario the machine can play at once. */
export function matchesThatFit(scenarios: readonly Scenario[]): number {
  const most = scenarios.reduce((mib, scenario) => Math.max(mib, heapFor(scenario)), 0);
  return Math.max(1, Math.floor(memoryMib() / most));
}

/** Node's flags for a process that can hold any of the matches. None if this one can, and an InputError if none can. */
export function heapFlagsFor(scenarios: readonly Scenario[], keepsEvents = false): string[] {
  const needed = scenarios.reduce((mib, one) => Math.max(mib, checkedHeap(one, keepsEvents)), 0);
  return needed > heapLimitMib() ? [`--max-old-space-size=${needed}`] : [];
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
  const fewer = rules.sectors ? 'peers, cheaters or seconds' : 'peers, seats, audits or seconds';
  throw refusal(
    `this match needs about ${Math.ceil(needed / 1024)} GB, and the machine has ${Math.floor(memory / 1024)}; use fewer ${fewer}`,
  );
}
