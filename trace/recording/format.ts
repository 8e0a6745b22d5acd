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
import type { KernelName } from '../../kernels/kernel.js';
import { KERNEL_NAMES } from '../../kernels/registry.js';
import { RANGES, type Limits } from '../../physics/limits.js';

export const RECORDING_FORMAT = 1;
export const RECORDING_EXTENSION = '.flight';
export const MAGIC = Buffer.from('\x89FLIGHT\n', 'latin1');
export const BLOCK_SAMPLES = 8192;
/** Each span has a hash: of its planes, end to end. It is short, so that one tick is cheap to verify. */
export const SPAN_SAMPLES = 512;
export const HASH_BYTES = 8;
export const HEAD_BYTES = MAGIC.length + 4;
export const TAIL_BYTES = 4 + HASH_BYTES + MAGIC.length;

export interface Footer {
  id: string;
  limits: Limits;
  /** The built-in kernels that can judge it. */
  kernels: KernelName[];
  /** Sample 0 is the spawn. */
  samples: number;
  /** Of each span, in hexadecimal. */
  hashes: string[];
  /** The injector's record, for scoring only: the ticks that cheat, as runs from first to last. */
  cheats: [first: number, last: number][];
}

const SIGNED = ['gravityX', 'gravityY', 'gravityZ'] as const;
// prettier-ignore
const UNSIGNED = [
  'tickRate', 'drag', 'wallX', 'wallY', 'wallZ', 'engine', 'bow', 'topSpin', 'topSpeed', 'tolerance',
] as const;

const isWord = (value: number): boolean => value === (value | 0);
const isSize = (value: number): boolean => isWord(value) && value >= 0;

/** By hand, since a schema library would take a fifth of the time of checking a folder. */
export function parseFooter(bytes: Buffer): Footer | undefined {
  try {
    const footer = JSON.parse(bytes.toString()) as Footer;
    const { id, limits, kernels, samples, hashes, cheats } = footer;
    const sound =
      typeof id === 'string' &&
      SIGNED.every((name) => isWord(limits[name])) &&
      UNSIGNED.every((name) => isSize(limits[name])) &&
      Object.keys(limits).length === SIGNED.length + UNSIGNED.length &&
      limits.tickRate >= RANGES.tickRate.min &&
      limits.tickRate <= RANGES.tickRate.max &&
      kernels.length > 0 &&
      kernels.every((name) => KERNEL_NAMES.includes(name)) &&
      isSize(samples - 1) &&
      hashes.length === Math.ceil(samples / SPAN_SAMPLES) &&
      cheats.every((run) => run.length === 2 && run.every(isSize));
    return sound ? footer : undefined;
  } catch {
    // It is no JSON, or a part is missing.
    return undefined;
  }
}

/** It tells of damage. It proves nothing, as anyone can compute it again. */
export function hashOf(...parts: NodeJS.ArrayBufferView[]): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(part);
  return hash.digest().toString('hex', 0, HASH_BYTES);
}

export function isRecording(path: string): boolean {
  return extname(path).toLowerCase() === RECORDING_EXTENSION;
}
