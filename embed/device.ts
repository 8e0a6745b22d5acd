import type { Backend } from '../backends/backend.js';
import type { Device } from '../games/device.js';

/** What judges an attached peer's audits now. */
export interface BackendInUse {
  /** `gpu` or `js`. */
  name: string;
  /** The hardware, for a person. */
  device: string;
  /** In a page: why the race or sampled movement is not judged on the GPU. */
  reason?: string;
}

export interface PeerDevice extends Device, Pick<Backend, 'close'> {
  readonly inUse: BackendInUse;
}

/** `current` gives the backend for the next call, and may say why it is not a faster one. */
export function peerDevice(
  current: () => { backend: Backend; reason?: string },
  close: () => Promise<void>,
): PeerDevice {
  return {
    get inUse() {
      const { backend, ...why } = current();
      return { name: backend.name, device: backend.device, ...why };
    },
    judge: (kernels, batches) => current().backend.judge(kernels, batches),
    replay: (segments) => current().backend.replay(segments),
    close,
  };
}
