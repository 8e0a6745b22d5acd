import type { Architecture, BaselineName } from '../../sim/baselines/architectures.js';
import { hashOf } from '../../sim/scenario/files.js';
import { Histogram } from '../../sim/score/histogram.js';
import type { Measures } from '../../sim/score/metrics.js';
import { pool } from '../../sim/score/pool.js';
import type { Pooled } from './result.js';
import type { Outcome } from './trial.js';

export type PooledComparison = Pooled & { baselines: Partial<Record<BaselineName, Pooled>> };

/** One architecture's runs. Delays are whole numbers, so they can be added up in any order. */
class ArchitectureRuns {
  readonly runs = new Map<number, { digest: string; measures: Measures }>();
  private readonly delays = { detection: new Histogram(), update: new Histogram() };

  add(seed: number, digest: string, { delays, ...rest }: Measures): void {
    for (const kind of ['detection', 'update'] as const) {
      for (const [ms, count] of delays[kind]) this.delays[kind].add(ms, count);
    }
    this.runs.set(seed, { digest, measures: { ...rest, delays: { detection: [], update: [] } } });
  }

  get pooled(): Pooled {
    const runs = [...this.runs].sort(([a], [b]) => a - b).map(([, run]) => run);
    const delays = {
      detection: [...this.delays.detection.counts],
      update: [...this.delays.update.counts],
    };
    return {
      digest: runs.length === 1 ? runs[0].digest : hashOf(runs.map(({ digest }) => digest).join()),
      ...pool(runs.map(({ measures }, i) => (i === 0 ? { ...measures, delays } : measures))),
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
