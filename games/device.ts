// How a game judges many movements at once. Any game may use a device, and none has to.
import type { Game, Judge } from '../protocol/game.js';
import type { Samples } from './race/kernels/encoded-batch.js';
import type { Finding, Kernel } from './race/kernels/kernel.js';
import type { PackedSegments } from './race/packed.js';

/** Gives the reference's findings, bit for bit, on any input. */
export interface Device {
  /**
   * Every kernel on every batch: `findings[batch][kernel]`. Calls may overlap. The batches must not
   * change until the call settles.
   */
  judge(kernels: readonly Kernel[], batches: readonly Samples[]): Promise<Finding[][]>;
  /** `replay` on stepped segments, from their wire bytes: a verdict's words for each. */
  replay(segments: PackedSegments): Promise<Int32Array>;
}

export interface JudgedGame extends Game {
  /** What a device must be ready to run. Unset if the game has no use for one. */
  readonly kernels?: readonly Kernel[];
  judgeOn(device: Device): Judge;
}
