import type { Inputs } from '../games/race/kernels/inputs.js';
import type { Finding, Kernel } from '../games/race/kernels/kernel.js';
import type { Samples } from '../games/race/kernels/encoded-batch.js';

export const BACKEND_NAMES = ['js', 'simd', 'gpu'] as const;
export type BackendName = (typeof BACKEND_NAMES)[number];
export type BackendChoice = BackendName | 'auto';

/** Runs kernels. Every backend gives the reference's findings, bit for bit, on any input. */
export interface Backend {
  /** What has really run so far, such as `simd`, or `simd+gpu` where `auto` has used both. */
  readonly name: string;
  /** The hardware, for a person. */
  readonly device: string;
  /** Set where the "GPU" is a program on the CPU, such as SwiftShader. */
  readonly software?: boolean;
  /**
   * Every kernel on every batch: `findings[batch][kernel]`. Calls may overlap. The batches must not
   * change until the call settles.
   */
  judge(kernels: readonly Kernel[], batches: readonly Samples[]): Promise<Finding[][]>;
  /** `replay` on stepped segments: a finding for each. */
  replay(segments: readonly Inputs[]): Promise<Finding[]>;
  /** Frees the device, so that the process can exit. */
  close(): Promise<void>;
}

/** A backend cannot run on this machine. The message says why, and what to install. */
export class CapabilityError extends Error {
  override name = 'CapabilityError';
}
