import { CapabilityError, type Backend, type BackendChoice, type BackendName } from './backend.js';
import { openGpu } from './gpu/gpu.js';
import { Hybrid } from './hybrid.js';
import { openJs } from './js.js';
import { reasonOf } from './reason.js';
import { selfTested } from './self-test.js';
import { openSimd } from './simd/simd.js';

/** Below this many judged samples in one call, `auto` does not think a GPU worth opening. */
export const AUTO_GPU_SAMPLES = 4_000_000;

type Warn = (message: string) => void;

/** Throws a CapabilityError if the chosen backend cannot run here. */
export async function openBackend(choice: BackendChoice, warn: Warn): Promise<Backend> {
  switch (choice) {
    case 'js':
      return openJs();
    case 'simd':
      return openAlone('simd');
    case 'gpu': {
      const hybrid = new Hybrid({ cpu: await openCpu(warn), openGpu, gpuFromSamples: 0, warn });
      await hybrid.startGpu();
      return hybrid;
    }
    case 'auto':
      return new Hybrid({
        cpu: await openCpu(warn),
        openGpu: () => openGpu({ hardwareOnly: true }),
        gpuFromSamples: AUTO_GPU_SAMPLES,
        warn,
      });
  }
}

/** Self-tested, and with no fallback: whatever keeps it from working is a CapabilityError. */
export async function openAlone(name: BackendName): Promise<Backend> {
  try {
    return await selfTested(await { js: openJs, simd: openSimd, gpu: openGpu }[name]());
  } catch (error) {
    if (error instanceof CapabilityError) throw error;
    const message = `${name} does not work here (${reasonOf(error)}); use another backend`;
    throw new CapabilityError(message, { cause: error });
  }
}

async function openCpu(warn: Warn): Promise<Backend> {
  try {
    return await openAlone('simd');
  } catch (error) {
    warn(`using js in place of simd: ${reasonOf(error)}`);
    return openJs();
  }
}
