// Cuts a call into chunks that fit a staging buffer. A finding is a minimum, three maxima and a
// sum, so the pieces of a batch can be judged separately and merged in any order.
import type { Kernel } from '../games/race/kernels/kernel.js';
import { POSITION_PLANES, type Samples } from '../games/race/kernels/encoded-batch.js';
import { FIELDS } from '../games/race/physics/ship.js';

/** Short enough to stay in a CPU's cache, and to spread one long batch over a whole GPU. */
export const PIECE_SAMPLES = 5120;
/** A piece's judged samples start on a multiple of this, which is one vector. */
const ALIGNMENT = 4;

/** Samples `from` up to `to` of a batch are judged. Positions from `first` on are needed to do it. */
export interface Piece {
  batch: Samples;
  batchIndex: number;
  first: number;
  from: number;
  to: number;
  /** Where sample `from` goes in a plane of positions. */
  column: number;
}

/** The pieces that go to a device together. */
export interface Chunk {
  kernels: readonly Kernel[];
  pieces: Piece[];
  /** How many planes are sent, in the order of FIELDS. */
  planes: number;
  /** The length of a plane of positions. */
  columns: number;
  /** How many samples are judged. */
  samples: number;
  /** The most that the pieces' settings take. */
  settingsWords: number;
}

/** The most that a chunk may hold. It always holds at least one piece. */
export interface Capacity {
  /** The words of samples and settings together. */
  words: number;
  columns: number;
  pieces: number;
  /** Of stepped segments. */
  records: number;
}

export function planesFor(kernels: readonly Kernel[]): number {
  const last = FIELDS.findLastIndex((f) => kernels.some(({ fields }) => fields.includes(f)));
  return Math.max(POSITION_PLANES, 1 + last);
}

export function* chunksOf(
  kernels: readonly Kernel[],
  batches: readonly Samples[],
  capacity: Capacity,
): Generator<Chunk, void> {
  if (kernels.length === 0) return;
  const planes = planesFor(kernels);
  const empty = (): Chunk => ({
    kernels,
    pieces: [],
    planes,
    columns: 0,
    samples: 0,
    settingsWords: 0,
  });
  let chunk = empty();
  for (let batchIndex = 0; batchIndex < batches.length; batchIndex++) {
    const batch = batches[batchIndex];
    if (batch.lead < 1) throw new RangeError('a batch needs a lead-in of at least one sample');
    let history = 1;
    let settingsWords = 0;
    for (const kernel of kernels) {
      history = Math.max(history, kernel.history(batch.limits));
      settingsWords += 1 + kernel.words(batch.limits).length;
    }
    for (let from = batch.lead; from < batch.length; from += PIECE_SAMPLES) {
      const first = Math.max(0, from - history);
      const to = Math.min(batch.length, from + PIECE_SAMPLES);
      const columns = aligned(chunk.columns + from - first) + to - from;
      const full =
        chunk.pieces.length >= capacity.pieces ||
        columns > capacity.columns ||
        planes * columns + chunk.settingsWords + settingsWords > capacity.words;
      if (full && chunk.pieces.length > 0) {
        yield chunk;
        chunk = empty();
      }
      const column = aligned(chunk.columns + from - first);
      chunk.pieces.push({ batch, batchIndex, first, from, to, column });
      chunk.columns = column + to - from;
      chunk.samples += to - from;
      chunk.settingsWords += settingsWords;
    }
  }
  if (chunk.pieces.length > 0) yield chunk;
}

function aligned(column: number): number {
  return Math.ceil(column / ALIGNMENT) * ALIGNMENT;
}
