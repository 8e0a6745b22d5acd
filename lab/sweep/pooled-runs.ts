import type { Architecture, BaselineName } from '../../sim/baselines/architectures.js';
import { hashOf } from '../../sim/scenario/files.js';
import { Histogram } from '../../sim/score/histogram.js';
import type { Measures } from '../../sim/score/metrics.js';
import { pool } from '../../sim/score/pool.js';
import type { Observed } from '../../sim/score/survival.js';
import type { Pooled } from './result.js';
import type { Outcome } from './trial.js';

export type PooledComparison = Pooled & { baselines: Partial<Record<BaselineName, Pooled>> };

/** Delays are kept for so many groups of seeds, and not for each. Their intervals then rest on how the groups differ. */
const GROUPS = 64;

/** Times are whole numbers, so they can be added up in any order. */
class ObservedSum {
  private readonly times = { events: new Histogram(), censored: new Histogram() };

  add(observed: Observed): void {
    for (const kind of ['events', 'censored'] as const)
      for (const [ms, count] of observed[kind]) this.times[kind].add(ms, count);
  }

  get total(): Observed {
    return { events: [...this.times.events.counts], censored: [...this.times.censored.counts] };
  }
}

class ArchitectureRuns {
  readonly runs = new Map<number, { digest: string; measures: Omit<Measures, 'delays'> }>();
  private readonly groups: Record<keyof Measures['delays'], ObservedSum>[] = [];

  add(seed: number, digest: string, { delays, ...measures }: Measures): void {
    const group = (this.groups[seed % GROUPS] ??= {
      detection: new ObservedSum(),
      update: new ObservedSum(),
    });
    group.detection.add(delays.detection);
    group.update.add(delays.update);
    this.runs.set(seed, { digest, measures });
  }

  get pooled(): Pooled {
    const runs = [...this.runs].sort(([a], [b]) => a - b).map(([, run]) => run);
    const delays = Object.values(this.groups).map(({ detection, update }) => ({
      detection: detection.total,
      update: update.total,
    }));
    return {
      digest: runs.length === 1 ? runs[0].digest : hashOf(runs.map(({ digest }) => digest).join()),
      ...pool(
        runs.map(({ measures }) => measures),
        delays,
      ),
    };
  }
}

/** The runs of one scenario. The figures do not depend on the order in which runs finish. */
export class PooledRuns {
  private readonly byArchitecture = new Map<Architecture, ArchitectureRuns>();

  constructor(baselines: readonly BaselineName[]) {
    for (const architecture of ['peers', ...baselines] as const)
      this.byArchitecture.set(architecture, new ArchitectureRuns());
  }

  get runs(): number {
    return this.byArchitecture.get('peers')!.runs.size;
  }

  add(seed: number, { matches }: Outcome): void {
    for (const { architecture, digest, measures } of matches)
      this.byArchitecture.get(architecture)!.add(seed, digest, measures);
  }

  get compared(): PooledComparison {
    const [[, peers], ...others] = this.byArchitecture;
    const baselines = Object.fromEntries(others.map(([name, runs]) => [name, runs.pooled]));
    return { ...peers.pooled, baselines };
  }
}
