// Cuts a call into what fits a device. A finding is a minimum, three maxima and a sum, so the pieces
// of a batch can be judged apart and merged in any order.
import { perLimits, type Batch, type Kernel } from '../kernels/kernel.js';
import { KERNEL_NAMES, KERNELS } from '../kernels/registry.js';
import { strideTicks } from '../kernels/thrust.js';
import { FIELDS } from '../physics/ship.js';

/** Small enough to stay in a CPU's cache, and to spread one long batch over a whole GPU. */
export const PIECE_SAMPLES = 2048;
export const HEADER_WORDS = 6;

/** Samples `from` up to `to` of a batch are judged. Those from `first` on are needed to do it. */
export interface Piece {
  batch: Batch;
  batchIndex: number;
  settings: Int32Array;
  first: number;
  from: number;
  to: number;
}

/** The pieces that go to a device together. */
export interface Chunk {
  pieces: Piece[];
  /** How many of each batch's planes are sent, in the order of FIELDS. */
  planes: number;
  /** Its size once packed. */
  words: number;
}

/** The most that a chunk may hold. It always holds at least one piece. */
export interface Capacity {
  words: number;
  pieces: number;
}

const needsOf = perLimits((limits) => {
  const words = KERNEL_NAMES.map((name) => [...KERNELS[name].words(limits)]);
  const starts = words.map((_, slot) => words.length + words.slice(0, slot).flat().length);
  return {
    /** Where each kernel's words start, and then the words. */
    settings: Int32Array.from([...starts, ...words.flat()]),
    /** How many samples back any kernel looks. */
    history: 2 * Math.max(...strideTicks(limits.tickRate)),
  };
});

export function* chunksOf(
  kernels: readonly Kernel[],
  batches: readonly Batch[],
  capacity: Capacity,
): Generator<Chunk> {
  if (kernels.length === 0) return;
  const planes = 1 + FIELDS.findLastIndex((f) => kernels.some(({ fields }) => fields.includes(f)));
  let chunk: Chunk = { pieces: [], planes, words: 0 };
  for (let batchIndex = 0; batchIndex < batches.length; batchIndex++) {
    const batch = batches[batchIndex];
    if (batch.lead < 1) throw new RangeError('a batch needs a lead-in of at least one sample');
    const { settings, history } = needsOf(batch.limits);
    for (let from = batch.lead; from < batch.length; from += PIECE_SAMPLES) {
      const first = Math.max(0, from - history);
      const to = Math.min(batch.length, from + PIECE_SAMPLES);
      const words = HEADER_WORDS + settings.length + planes * (to - first);
      const full = chunk.pieces.length >= capacity.pieces || chunk.words + words > capacity.words;
      if (full && chunk.pieces.length > 0) {
        yield chunk;
        chunk = { pieces: [], planes, words: 0 };
      }
      chunk.pieces.push({ batch, batchIndex, settings, first, from, to });
      chunk.words += words;
    }
  }
  if (chunk.pieces.length > 0) yield chunk;
}
