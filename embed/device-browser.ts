// `#device` in a page: its GPU, from when that has passed the self-test until it fails.
import type { Backend } from '../backends/backend.js';
import { Fallback } from '../backends/fallback.js';
import { openGpu } from '../backends/gpu/gpu.js';
import { openJs } from '../backends/js/js.js';
import { selfTested } from '../backends/self-test.js';
import type { Kernel } from '../games/race/kernels/kernel.js';
import { reasonOf } from '../io/reason.js';
import { peerDevice, type PeerDevice } from './device.js';

/** Without `kernels` the game has no use for a GPU, and none is opened. */
export function openDevice(kernels?: readonly Kernel[]): PeerDevice {
  const spare = openJs();
  let current: { backend: Backend; reason?: string } = { backend: spare };
  const useCpu = (reason: string): void => void (current = { backend: spare, reason });
  const open = async (): Promise<Backend> => selfTested(await openGpu(), kernels);
  const gpu = new Fallback({ what: 'the GPU', open, spare, warn: useCpu });
  if (kernels) {
    // Compiling the shaders can take seconds, and a vote that waited for it would be late.
    useCpu('the GPU is being tested');
    gpu.start().then(
      (works) => works && (current = { backend: gpu }),
      (error: unknown) => useCpu(reasonOf(error)),
    );
  }
  return peerDevice(
    () => current,
    () => gpu.close(),
  );
}
