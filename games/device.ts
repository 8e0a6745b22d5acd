// How a game judges many movements at once. Any game may use a device, and none has to.
import type { Game, Judge } from '../protocol/game.js';
import type { Samples } from './race/kernels/encoded-batch.js';
import type { Finding, Kernel } from './race/kernels/kernel.js';
import type { PackedSegments } from './race/packed.js';
import type { Records } from './records.js';

/** A game's own shader, for shaders/game.wgsl. */
export interface Program {
  name: string;
  wgsl: string;
}

/** Gives the reference's findings, bit for bit, on any input. */
export interface Device {
  /**
   * Every kernel on every batch: `findings[batch][kernel]`. Calls may overlap. The batches must not
   * change until the call settles.
   */
  judge(kernels: readonly Kernel[], batches: readonly Samples[]): Promise<Finding[][]>;
  /** `replay` on stepped segments, from their wire bytes: a verdict's words for each. */
  replay(segments: PackedSegments): Promise<Int32Array>;
  /**
   * A GPU's: `width` words for each record, which are only as right as the program. Undefined once
   * the GPU has failed.
   */
  run?(program: Program, records: Records, width: number): Promise<Int32Array | undefined>;
}

/** Rejects unless the device plays a game's shader as the game plays. */
export type ShaderTest = (device: Device) => Promise<void>;

export interface JudgedGame extends Game {
  /** What a device must be ready to run. Unset if the game has no use for one. */
  readonly kernels?: readonly Kernel[];
  /** Set if it has a shader of its own in place of kernels. */
  readonly testShader?: ShaderTest;
  judgeOn(device: Device): Judge;
}
