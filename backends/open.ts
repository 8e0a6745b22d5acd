import { availableParallelism } from 'node:os';
import type { ShaderTest } from '../games/device.js';
import type { Kernel } from '../games/race/kernels/kernel.js';
import { CapabilityError, type Backend, type BackendChoice, type BackendName } from './backend.js';
import { Fallback } from './fallback.js';
import { openGpu } from './gpu/gpu.js';
import { SAFE_FOR_GPU } from './gpu/probe.js';
import { openJs } from './js/js.js';
import { Autotuner, type Alternative } from './autotuner.js';
import { reasonOf } from '../io/reason.js';
import { selfTested, tested } from './self-test.js';
import { openSimd } from './simd/simd.js';

const START_MS = { threads: 200, gpu: 2000 };
/** More threads than this gain nothing, as memory bandwidth is the limit. */
const MOST_THREADS = 32;

export const SIMD_THREADS = Math.min(availableParallelism(), MOST_THREADS);

type Warn = (message: string) => void;

/**
 * Throws a CapabilityError if the chosen backend cannot run here. `kernels` are self-tested as well
 * as the built-in ones.
 */
export async function openBackend(
  choice: BackendChoice,
  warn: Warn,
  kernels: readonly Kernel[] = [],
): Promise<Backend> {
  switch (choice) {
    case 'js':
      return openJs();
    case 'simd': {
      const base = await openAlone('simd');
      return new Autotuner(base, threadedSimd(base, warn));
    }
    case 'gpu': {
      const open = async (): Promise<Backend> => selfTested(await openGpu(), kernels);
      const gpu = new Fallback({ what: 'the GPU', open, spare: await openCpu(warn), warn });
      await gpu.start();
      return gpu;
    }
    case 'auto':
      return openAuto(warn, kernels);
  }
}

/** For a game with a shader of its own, whose `step` takes over if that fails. Throws a CapabilityError. */
export async function openGameGpu(test: ShaderTest, warn: Warn): Promise<Backend> {
  const open = async (): Promise<Backend> => tested(await openGpu(), test);
  const gpu = new Fallback({ what: 'the GPU', open, spare: openJs(), warn });
  await gpu.start();
  return gpu;
}

export async function openAuto(warn: Warn, kernels: readonly Kernel[] = []): Promise<Autotuner> {
  const spare = await openCpu(warn);
  const open = async (): Promise<Backend> =>
    selfTested(await openGpu({ hardwareOnly: true }), kernels);
  const backend = new Fallback({ what: 'the GPU', open, spare, warn });
  const gpu = SAFE_FOR_GPU ? [{ backend, startMs: START_MS.gpu }] : [];
  return new Autotuner(spare, [...threadedSimd(spare, warn), ...gpu]);
}

/** Opens and self-tests one backend, with no fallback. Any failure is a CapabilityError. */
export async function openAlone(name: BackendName): Promise<Backend> {
  try {
    return await selfTested(await { js: openJs, simd: openSimd, gpu: openGpu }[name]());
  } catch (error) {
    if (error instanceof CapabilityError) throw error;
    const message = `${name} does not work here (${reasonOf(error)}); use another backend`;
    throw new CapabilityError(message, { cause: error });
  }
}

/** One thread of `simd`, or `js` where that cannot run. */
export async function openCpu(warn: Warn): Promise<Backend> {
  try {
    return await openAlone('simd');
  } catch (error) {
    warn(`using js in place of simd: ${reasonOf(error)}`);
    return openJs();
  }
}

function threadedSimd(spare: Backend, warn: Warn): Alternative[] {
  if (SIMD_THREADS === 1) return [];
  const open = async (): Promise<Backend> => selfTested(await openSimd({ threads: SIMD_THREADS }));
  const backend = new Fallback({ what: 'a worker thread', open, spare, warn });
  return [{ backend, startMs: START_MS.threads }];
}
