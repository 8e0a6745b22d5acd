import type { SweepPoint } from '../../../lab/sweep/result.js';
import type { Architecture } from '../../../sim/baselines/architectures.js';
import { METRICS, type MetricName } from '../../../sim/score/metrics.js';
import { labelOf, metricValueOf, type MetricValue } from '../metrics.js';
import { figuresOf, type PlotGrid } from './grid.js';

/** A metric as a sweep's figures show it. */
export class Quantity {
  readonly title: string;
  /** The architectures in which the metric has a value at some point. */
  readonly architectures: Architecture[];
  /** Whether to show the mean of a sum, because the points have different numbers of runs. */
  private readonly perRun: boolean;

  constructor(
    readonly grid: PlotGrid,
    readonly name: MetricName,
  ) {
    const runs = new Set(grid.sweep.points.map((point) => point.runs).filter((n) => n > 0));
    const isCount = METRICS[name].kind === 'count';
    const [each] = runs;
    this.perRun = isCount && runs.size > 1;
    this.title =
      labelOf(name) +
      (this.perRun ? ', per run' : isCount && each > 1 ? `, summed over ${each} runs` : '');
    this.architectures = grid.architectures.filter((one) => this.values(one).length > 0);
  }

  get isLoweredByEjection(): boolean {
    const { axes, scenario } = this.grid.sweep;
    const varied = axes.filter(({ key }) => key === 'referees' || key === 'referees.penalty');
    const penalties = [scenario.referees.penalty, ...varied.flatMap(({ labels }) => labels)];
    return (
      (this.name === 'batch_detection_rate' || this.name === 'audited_share') &&
      penalties.some((penalty) => penalty.includes('eject'))
    );
  }

  at(point: SweepPoint | undefined, architecture: Architecture): MetricValue {
    const reading = metricValueOf(figuresOf(point, architecture), this.name);
    return this.perRun && reading.value !== null
      ? { ...reading, value: reading.value / point!.runs }
      : reading;
  }

  values(architecture: Architecture): number[] {
    return this.grid.sweep.points.flatMap((point) => this.at(point, architecture).value ?? []);
  }
}
