// What a large match needs of Node's heap, which is limited whatever memory the machine has.
import { totalmem } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { Schedule } from '../protocol/schedule.js';
import { InputError } from '../trace/input.js';
import { rulesOf } from './cast.js';
import type { Scenario } from './scenario/schema.js';

/** Measured with the default seats and keepers, and then doubled to leave the collector room. */
const BYTES = { peer: 250_000, retainedEpoch: 4000, conviction: 300 };
/** An estimate, for a run that keeps its events. */
const EVENT_BYTES = 200;
const MIB = 2 ** 20;

function memoryMib(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity) / MIB;
}

/** In MiB. Without sectors a match is small, and counts as nothing. */
export function heapFor(scenario: Scenario, keepsEvents = false): number {
  const rules = rulesOf(scenario, []);
  if (!rules.sectors) return 0;
  const { flightEpochs, lastEpoch, retainedEpochs } = new Schedule(rules);
  const { peers, cheaters, corrupt_referees: liars } = scenario;
  const total = (entries: { count: number }[]): number =>
    entries.reduce((sum, { count }) => sum + count, 0);
  // An acquitter falls only with a cheater, which takes about two of them along.
  const convicts = 3 * total(cheaters) + total(liars.filter(({ lie }) => lie !== 'acquit'));
  const verdicts = Math.min(peers, convicts);
  // A hidden seat calls and votes, and a public one only votes.
  const audits = flightEpochs * rules.sampleRate * (rules.seats + 2 * rules.hiddenSeats);
  const each =
    BYTES.peer +
    BYTES.retainedEpoch * Math.min(lastEpoch, retainedEpochs) +
    BYTES.conviction * verdicts +
    (keepsEvents ? EVENT_BYTES * (audits + verdicts) : 0);
  return Math.ceil((peers * each) / MIB);
}

/** How many of the largest of them the machine can play at once. */
export function matchesThatFit(scenarios: readonly Scenario[]): number {
  const most = scenarios.reduce((mib, scenario) => Math.max(mib, heapFor(scenario)), 0);
  return Math.max(1, Math.floor(memoryMib() / most));
}

/** Node's flags for a process that can hold the match. None if this one can, and an InputError if none can. */
export function heapFlagsFor(scenario: Scenario, keepsEvents = false): string[] {
  const [needed, memory] = [heapFor(scenario, keepsEvents), memoryMib()];
  if (needed > memory) {
    throw new InputError(
      { source: scenario.name },
      `this match needs about ${Math.ceil(needed / 1024)} GB, and the machine has ${Math.floor(memory / 1024)}; use fewer peers, cheaters or seconds`,
    );
  }
  return needed > getHeapStatistics().heap_size_limit / MIB
    ? [`--max-old-space-size=${needed}`]
    : [];
}
