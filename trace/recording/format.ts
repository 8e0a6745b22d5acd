// One mover's samples, as a file. Numbers are little-endian.
//
//   head:   MAGIC, and the format's version in 4 bytes
//   blocks: BLOCK_SAMPLES samples each, and fewer in the last; a plane of 32-bit words for each field
//   footer: JSON
//   tail:   the footer's length in 4 bytes, its hash, and MAGIC
//
// Planes are stored as the kernels read them, so that a read can land straight in a backend's memory.
// The footer comes last, so that a file is written as it is flown, and one that was cut off shows it.
import { createHash } from 'node:crypto';
import { extname } from 'node:path';
import { z } from 'zod';
import { KERNEL_NAMES } from '../../kernels/registry.js';
import { RANGES } from '../../physics/limits.js';

export const RECORDING_FORMAT = 1;
export const RECORDING_EXTENSION = '.flight';
export const MAGIC = Buffer.from('\x89FLIGHT\n', 'latin1');
export const BLOCK_SAMPLES = 8192;
export const HASH_BYTES = 8;
export const HEAD_BYTES = MAGIC.length + 4;
export const TAIL_BYTES = 4 + HASH_BYTES + MAGIC.length;

const word = z.int32();
const size = z.int32().nonnegative();

export const footerSchema = z.object({
  id: z.string(),
  limits: z.object({
    tickRate: z.int().min(RANGES.tickRate.min).max(RANGES.tickRate.max),
    gravityX: word,
    gravityY: word,
    gravityZ: word,
    drag: size,
    wallX: size,
    wallY: size,
    wallZ: size,
    engine: size,
    bow: size,
    topSpin: size,
    topSpeed: size,
    tolerance: size,
  }),
  /** The built-in kernels that can judge it. */
  kernels: z.array(z.enum(KERNEL_NAMES)).min(1),
  /** Sample 0 is the spawn. */
  samples: size.min(1),
  /** Of each block, in hexadecimal. */
  hashes: z.array(z.string()),
  /** The injector's record, for scoring only: the ticks that cheat, as runs from first to last. */
  cheats: z.array(z.tuple([size, size])),
});

export type Footer = z.output<typeof footerSchema>;

/** It tells of damage. It proves nothing, as anyone can compute it again. */
export function hashOf(bytes: NodeJS.ArrayBufferView): string {
  return createHash('sha256').update(bytes).digest().toString('hex', 0, HASH_BYTES);
}

export function isRecording(path: string): boolean {
  return extname(path).toLowerCase() === RECORDING_EXTENSION;
}
