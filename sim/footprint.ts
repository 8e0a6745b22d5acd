// What a large match needs of Node's heap, which is limited whatever memory the machine has.
import { totalmem } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { Schedule } from '../protocol/schedule.js';
import { InputError } from '../trace/input.js';
import { rulesOf } from './cast.js';
import type { Scenario } from './scenario/schema.js';
import { MAX_UNSECTORED } from './scenario/sectors.js';

/** Measured with the default seats and keepers, and then doubled to leave the collector room. */
const BYTES = { peer: 250_000, retainedEpoch: 4000, conviction: 300 };
const MIB = 2 ** 20;

/** Node's flags for a process that can hold the match. None if this one can, and an InputError if none can. */
export function heapFlagsFor(scenario: Scenario): string[] {
  const rules = rulesOf(scenario, []);
  if (!rules.sectors) return [];
  const { lastEpoch, retainedEpochs } = new Schedule(rules);
  const { peers, cheaters, corrupt_referees: liars } = scenario;
  const total = (entries: { count: number }[]): number =>
    entries.reduce((sum, { count }) => sum + count, 0);
  // An acquitter falls only with a cheater, which takes about two of them along.
  const convicts = 3 * total(cheaters) + total(liars.filter(({ lie }) => lie !== 'acquit'));
  const each =
    BYTES.peer +
    BYTES.retainedEpoch * Math.min(lastEpoch, retainedEpochs) +
    BYTES.conviction * Math.min(peers, convicts);
  const needed = Math.ceil((peers * each) / MIB);
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity) / MIB;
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

/** With room for most of an epoch's garbage, little of it is ever copied. */
const YOUNG_HEAP = ['--min-semi-space-size=128', '--max-semi-space-size=128'];

/** Those, and the flags under which it runs faster. None if this process will do. */
export function nodeFlagsFor(scenario: Scenario): string[] {
  const tuned = [...process.execArgv, process.env.NODE_OPTIONS].join().includes('semi-space-size');
  const large = scenario.peers > MAX_UNSECTORED;
  return [...heapFlagsFor(scenario), ...(large && !tuned ? YOUNG_HEAP : [])];
}
