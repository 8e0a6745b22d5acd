// The two halves of a tick on the CPU. Either can be used alone, beside the GPU's other half.
import { MAX_PAIRS } from './capacity.js';
import { openJsStages } from './js/stages.js';
import { openSimdStages } from './simd.js';
import type { Bodies, Pairs, Pushes, Space } from './world.js';

export type CpuName = 'js' | 'simd';

export interface Detector {
  /** The pairs are good until the next call. More than the limit is a CapabilityError. */
  detect(bodies: Bodies): Pairs;
}

export interface Resolver {
  /** Also flies the bodies, in place. The pushes are good until the next call. */
  resolve(bodies: Bodies, pairs: Pairs): Pushes;
}

export interface Stages extends Detector, Resolver {
  /** Room for the bodies. Any others will do, but may have to be copied in and out. */
  readonly bodies: Bodies;
  /** `detect` with no grid, to measure the grid against: the same loop, over every pair. */
  detectAllPairs(bodies: Bodies): Pairs;
}

export function openStages(name: CpuName, space: Space, mostPairs = MAX_PAIRS): Promise<Stages> {
  if (name === 'simd') return openSimdStages(space, mostPairs);
  return Promise.resolve(openJsStages(space, mostPairs));
}
