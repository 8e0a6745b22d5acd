// One mover's samples, as a file. Numbers are little-endian.
//
//   head:   MAGIC, and the format's version in 4 bytes
//   blocks: BLOCK_SAMPLES samples each, and fewer in the last; a plane of 32-bit words for each field
//   footer: JSON
//   tail:   the footer's length in 4 bytes, its hash, and MAGIC
//
// Planes are stored as the kernels read them, so that a read can land straight in a backend's memory.
// The footer comes last, so that a file is written as it is flown, and one that was cut off shows it.
//
// Format 2 is for a flight among wells, asteroids or other ships. Its blocks have SCENE_SAMPLES samples,
// and a hash each. After the fields' planes come those of the declared pushes, and then the passages.
//
// Format 3 is for a player of a game from a module. It is laid out as format 1, but only its positions
// are the game's own, so it names no kernel, and its limits mean nothing but the tick rate.
import { createHash } from 'node:crypto';
import { extname } from 'node:path';
import type { KernelName } from '../../games/race/kernels/kernel.js';
import { KERNEL_NAMES } from '../../games/race/kernels/registry.js';
import { MAX_MASS, MAX_RADIUS, PUSH_FIELDS } from '../../games/race/physics/body.js';
import { UNIT } from '../../games/race/physics/fixed.js';
import { RANGES, type Limits } from '../../games/race/physics/limits.js';
import type { Hull } from '../../games/race/physics/scene.js';
import { FIELDS } from '../../games/race/physics/ship.js';

export const PLAIN_FORMAT = 1;
export const SCENE_FORMAT = 2;
export const POSITIONS_FORMAT = 3;
export const RECORDING_EXTENSION = '.flight';
export const MAGIC = Buffer.from('\x89FLIGHT\n', 'latin1');
export const BLOCK_SAMPLES = 8192;
/** Each span has a hash: of its planes, end to end. It is short, so that one tick is cheap to verify. */
export const SPAN_SAMPLES = 512;
export const SCENE_SAMPLES = 256;
export const SCENE_PLANES = FIELDS.length + PUSH_FIELDS.length;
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
  /** In format 2 only, as is the next. */
  hull?: Hull;
  /** How many each block has. */
  passages?: number[];
  /** In format 3 only: each change of the score. */
  scores?: [tick: number, score: number][];
}

const SIGNED = ['gravityX', 'gravityY', 'gravityZ'] as const;
// prettier-ignore
const UNSIGNED = [
  'tickRate', 'drag', 'wallX', 'wallY', 'wallZ', 'engine', 'bow', 'topSpin', 'topSpeed', 'tolerance',
] as const;

const isWord = (value: number): boolean => value === (value | 0);
const isSize = (value: number): boolean => isWord(value) && value >= 0;

/** By hand, since a schema library would take a fifth of the time of checking a folder. */
export function parseFooter(bytes: Buffer, format: number): Footer | undefined {
  try {
    const footer = JSON.parse(bytes.toString()) as Footer;
    const { id, limits, kernels, samples, hashes, cheats } = footer;
    const plain = format !== SCENE_FORMAT;
    const sound =
      typeof id === 'string' &&
      SIGNED.every((name) => isWord(limits[name])) &&
      UNSIGNED.every((name) => isSize(limits[name])) &&
      Object.keys(limits).length === SIGNED.length + UNSIGNED.length &&
      limits.tickRate >= RANGES.tickRate.min &&
      limits.tickRate <= RANGES.tickRate.max &&
      (format === POSITIONS_FORMAT
        ? kernels.length === 0 &&
          footer.scores!.every(([tick, score]) => isSize(tick) && Number.isFinite(score))
        : kernels.length > 0 && !footer.scores) &&
      kernels.every((name) => KERNEL_NAMES.includes(name)) &&
      isSize(samples - 1) &&
      hashes.length === Math.ceil(samples / (plain ? SPAN_SAMPLES : SCENE_SAMPLES)) &&
      (plain
        ? !footer.hull && !footer.passages && !kernels.includes('contact')
        : hasScene(footer)) &&
      cheats.every((run) => run.length === 2 && run.every(isSize));
    return sound ? footer : undefined;
  } catch {
    // It is no JSON, or a part is missing.
    return undefined;
  }
}

function hasScene({ hull, passages, hashes }: Footer): boolean {
  const { radius, mass, restitution } = hull!;
  return (
    [radius - 1, mass - 1, restitution].every(isSize) &&
    radius <= MAX_RADIUS &&
    mass <= MAX_MASS &&
    restitution <= UNIT &&
    passages!.length === hashes.length &&
    passages!.every(isSize)
  );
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
