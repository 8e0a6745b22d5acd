import type { Device } from '../games/device.js';

export const BACKEND_NAMES = ['js', 'simd', 'gpu'] as const;
export type BackendName = (typeof BACKEND_NAMES)[number];
export type BackendChoice = BackendName | 'auto';

export interface Backend extends Device {
  /** What has really run so far, such as `simd`, or `simd+gpu` where `auto` has used both. */
  readonly name: string;
  /** The hardware, for a person. */
  readonly device: string;
  /** Set where the "GPU" is a program on the CPU, such as SwiftShader. */
  readonly software?: boolean;
  /** Frees the device, so that the process can exit. */
  close(): Promise<void>;
}

/** A backend cannot run on this machine. The message says why, and what to install. */
export class CapabilityError extends Error {
  override name = 'CapabilityError';
}
