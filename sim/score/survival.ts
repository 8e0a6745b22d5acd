// How many of a kind of event have happened by each time, where some were never seen to (Kaplan–Meier).
import { sum } from './fraction.js';
import { intervalOf, type Interval } from './interval.js';

/** How often each time was seen, in ms. */
export type Times = [ms: number, count: number][];

/** One run's. `censored` are the times for which a trial was watched in vain. */
export interface Observed {
  events: Times;
  censored: Times;
}

/** The censored time of a trial that can no longer have its event. JSON has no Infinity. */
export const NEVER_MS = Number.MAX_SAFE_INTEGER;

export interface Step {
  t_s: number;
  share: number;
  /** 95%. Null with only one run. */
  interval: Interval | null;
}

/** The high end is null where the runs cannot bound it. */
export type OpenInterval = [low: number, high: number | null];

/** A product of fractions can fall a hair short of the share that it equals. */
const ROUNDING = 1e-12;

/** A step at each time of an event. Trials of one run go together, so the intervals rest on how the runs differ. */
export function curveOf(all: readonly Observed[]): Step[] {
  const runs = all
    .map(({ events, censored }) => {
      const trials = sum([...events, ...censored], ([, count]) => count);
      const [happened, lost] = [new Map(events), new Map(censored)];
      return { happened, lost, trials, atRisk: trials, influence: 0 };
    })
    .filter(({ trials }) => trials > 0);
  const times = new Set(runs.flatMap(({ happened, lost }) => [...happened.keys(), ...lost.keys()]));
  const trials = sum(runs, (run) => run.trials);
  const steps: Step[] = [];
  let surviving = 1;
  for (const ms of [...times].sort((a, b) => a - b)) {
    const atRisk = sum(runs, (run) => run.atRisk);
    const events = sum(runs, (run) => run.happened.get(ms) ?? 0);
    surviving *= 1 - events / atRisk;
    for (const run of runs) {
      const own = run.happened.get(ms) ?? 0;
      if (events < atRisk)
        run.influence += (own - (run.atRisk * events) / atRisk) / (atRisk - events);
      run.atRisk -= own + (run.lost.get(ms) ?? 0);
    }
    if (events === 0) continue;
    // What each run adds to the estimate. With nothing censored, that is its count of events so far.
    const parts = runs.map((run) => ({
      part: (1 - surviving) * run.trials + trials * surviving * run.influence,
      whole: run.trials,
    }));
    const interval = runs.length > 1 ? intervalOf(parts) : null;
    // The share cannot fall, so neither can what it is known to exceed.
    if (interval) interval[0] = Math.max(interval[0], steps.at(-1)?.interval![0] ?? 0);
    steps.push({ t_s: ms / 1000, share: 1 - surviving, interval });
  }
  return steps;
}

/** In seconds: the first time by which `percent` have happened. Null if they never have. */
export function percentileOf(curve: readonly Step[], percent: number): number | null {
  return firstReaching(curve, percent, ({ share }) => share);
}

/** The times at which the curve's intervals allow that share (Brookmeyer and Crowley). */
export function percentileInterval(curve: readonly Step[], percent: number): OpenInterval | null {
  if (percentileOf(curve, percent) === null || !curve[0].interval) return null;
  const [low, high] = [1, 0].map((end) =>
    firstReaching(curve, percent, ({ interval }) => interval![end]),
  );
  return [low!, high];
}

/** The last step, and each that takes the curve past another whole percent. */
export function thinned(curve: readonly Step[]): Step[] {
  const percentOf = (step?: Step): number =>
    step ? Math.floor(100 * (step.share + ROUNDING)) : -1;
  return curve.filter(
    (step, i) => i === curve.length - 1 || percentOf(step) > percentOf(curve[i - 1]),
  );
}

function firstReaching(
  curve: readonly Step[],
  percent: number,
  shareOf: (step: Step) => number,
): number | null {
  return curve.find((step) => shareOf(step) + ROUNDING >= percent / 100)?.t_s ?? null;
}
