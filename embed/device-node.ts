// `#device` in Node, where one referee's audits are too few to repay starting Dawn.
import { openJs } from '../backends/js/js.js';
import type { Kernel } from '../games/race/kernels/kernel.js';
import { peerDevice, type PeerDevice } from './device.js';

export function openDevice(_kernels?: readonly Kernel[]): PeerDevice {
  const backend = openJs();
  return peerDevice(
    () => ({ backend }),
    () => backend.close(),
  );
}
