// The two halves of a tick on the CPU. Either can be used alone, beside the GPU's other half.
import { MAX_PAIRS } from './capacity.js';
import { openJsStages } from './js/stages.js';
import { openSimdStages } from './simd.js';
import type { Space, Stages } from './world.js';

export type CpuName = 'js' | 'simd';

export function openStages(name: CpuName, space: Space, mostPairs = MAX_PAIRS): Promise<Stages> {
  if (name === 'simd') return openSimdStages(space, mostPairs);
  return Promise.resolve(openJsStages(space, mostPairs));
}
