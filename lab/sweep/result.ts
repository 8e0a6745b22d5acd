import type { BaselineName } from '../../sim/baselines/architectures.js';
import type { Scenario } from '../../sim/scenario/schema.js';
import type { Spread } from '../../sim/scenario/transport.js';
import type { ExpectationResult } from '../../sim/score/expect.js';
import type { Figures } from '../../sim/score/pool.js';

export const SWEEP_FORMAT = 1;

/** One key of the scenario, and what it is set to in turn. */
export interface Axis {
  key: string;
  /** As the user wrote them, or as a range gives them. */
  labels: string[];
  /** The same in SI units, where each resolves to one number, and they differ. */
  numbers: number[] | null;
}

export interface Pooled extends Figures {
  /** A hash of every run's digest, in order of seed. */
  digest: string;
}

/** One point of the grid. */
export interface SweepPoint extends Pooled {
  /** The label of each varied key. */
  values: Record<string, string>;
  /** How many of its runs have finished. With none, every figure is null. */
  runs: number;
  /** How the peers' envelopes went. With `auto` it can differ between points. */
  spread: Spread;
  baselines: Partial<Record<BaselineName, Pooled>>;
  expectations: ExpectationResult[];
}

/** A sweep's result. It holds no timing and no backend, so the same command gives the same result. */
export interface Sweep {
  format: typeof SWEEP_FORMAT;
  /** Fully resolved, at the first point. */
  scenario: Scenario;
  axes: Axis[];
  /** How many seeds each point was to have, from its scenario's on. */
  runs: number;
  /** The last axis changes fastest. */
  points: SweepPoint[];
  /** Stopped early: the figures cover only the runs that finished. */
  interrupted: boolean;
  warnings: string[];
}
