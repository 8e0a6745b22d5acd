// A chunk and its reports as 32-bit words. shaders/piece.wgsl and simd/assembly/piece.ts are the
// other side. A slot is a kernel's place in the call.
//
//   table:    stamp, slots, position spacing, state spacing, and the code of each slot's kernel;
//             then a header for each piece, and then the settings
//   header:   position origin, state origin, from, to, where its settings are
//   settings: where each slot's words start, and then the words
//   planes:   three of positions, then the rest of the state; each holds every piece in turn
//   reports:  for each piece, for each slot: first bad, three peaks, checksum, stamp
//
// Sample i of a group's plane p is at origin + p × spacing + i, with i counted from its batch's start.
import type { Finding, Kernel } from '../games/race/kernels/kernel.js';
import { planeOf, POSITION_PLANES, type Samples } from '../games/race/kernels/encoded-batch.js';
import { FIELDS } from '../games/race/physics/ship.js';
import type { Chunk } from './chunk.js';
import { merge } from './findings.js';

export const WORD_BYTES = Int32Array.BYTES_PER_ELEMENT;
const PREAMBLE_WORDS = 4;
const HEADER_WORDS = 5;
const REPORT_WORDS = 6;

let lastStamp = 0;

/** Where a device wants a chunk, in words from the start of its memory. */
export interface Placement {
  table: number;
  planes: number;
  /** The distance between any two planes. Without one, they are packed as tightly as can be. */
  spacing?: number;
  codeOf(kernel: Kernel): number;
}

export function tableWords(slots: number, pieces: number, settingsWords: number): number {
  return PREAMBLE_WORDS + slots + pieces * HEADER_WORDS + settingsWords;
}

/** The size of tightly packed planes. Only positions have a lead-in of more than one sample. */
export function planeWords({ planes, columns, samples, pieces }: Chunk): number {
  return POSITION_PLANES * columns + (planes - POSITION_PLANES) * (samples + pieces.length);
}

export function reportWords(slots: number, pieces: number): number {
  return slots * pieces * REPORT_WORDS;
}

/** For one upload. It is never zero, so no stale or blank report can carry it. */
export function freshStamp(): number {
  return (lastStamp = (lastStamp % 0x7fffffff) + 1);
}

/** Returns the chunk's stamp. */
export function pack(chunk: Chunk, words: Int32Array, placement: Placement): number {
  const { kernels, pieces, planes } = chunk;
  const { table, spacing } = placement;
  const stamp = freshStamp();
  const positionSpacing = spacing ?? chunk.columns;
  const stateSpacing = spacing ?? chunk.samples + pieces.length;
  const states = placement.planes + POSITION_PLANES * positionSpacing;
  const codes = kernels.map((kernel) => placement.codeOf(kernel));
  words.set([stamp, kernels.length, positionSpacing, stateSpacing, ...codes], table);

  let header = table + tableWords(kernels.length, 0, 0);
  let free = table + tableWords(kernels.length, pieces.length, 0);
  let settings = free;
  let stateColumns = 0;
  for (let p = 0; p < pieces.length; p++) {
    const { batch, first, from, to, column } = pieces[p];
    if (p === 0 || batch.limits !== pieces[p - 1].batch.limits) {
      settings = free;
      free = writeSettings(kernels, batch, words, settings);
    }
    const positionOrigin = placement.planes + column - from;
    const stateOrigin = states + (spacing ? column : stateColumns + 1) - from;
    stateColumns += 1 + to - from;
    words[header++] = positionOrigin;
    words[header++] = stateOrigin;
    words[header++] = from;
    words[header++] = to;
    words[header++] = settings;
    for (let plane = 0; plane < POSITION_PLANES; plane++) {
      const origin = positionOrigin + plane * positionSpacing;
      write(batch, plane, first, to, words, origin + first);
    }
    for (let plane = POSITION_PLANES; plane < planes; plane++) {
      const origin = stateOrigin + (plane - POSITION_PLANES) * stateSpacing;
      write(batch, plane, from - 1, to, words, origin + from - 1);
    }
  }
  return stamp;
}

/** Returns the index after the last word written. */
function writeSettings(
  kernels: readonly Kernel[],
  { limits }: Samples,
  words: Int32Array,
  at: number,
): number {
  let end = at + kernels.length;
  for (let slot = 0; slot < kernels.length; slot++) {
    const settings = kernels[slot].words(limits);
    words[at + slot] = end;
    for (let i = 0; i < settings.length; i++) words[end++] = settings[i];
  }
  return end;
}

/** A loop copies fewer samples than this in less time than it takes to make a view. */
const SHORT_RUN = 96;

function write(
  batch: Samples,
  index: number,
  from: number,
  to: number,
  words: Int32Array,
  at: number,
): void {
  if (!('planes' in batch)) return batch.decode(index, from, to, words, at);
  copyWords(planeOf(batch, FIELDS[index]), from, to, words, at);
}

export function copyWords(
  source: Int32Array,
  from: number,
  to: number,
  words: Int32Array,
  at: number,
): void {
  if (to - from < SHORT_RUN) for (let i = from; i < to; i++) words[at++] = source[i];
  else if (words.buffer instanceof ArrayBuffer) words.set(source.subarray(from, to), at);
  else {
    // Into the shared memory of `simd`, in Node, `set` takes three times as long. `fill` is a memcpy.
    const bytes = (to - from) * WORD_BYTES;
    const target = Buffer.from(words.buffer, words.byteOffset + at * WORD_BYTES, bytes);
    target.fill(new Uint8Array(source.buffer, source.byteOffset + from * WORD_BYTES, bytes));
  }
}

/** Merges a chunk's reports into the findings of its call: `findings[batch][slot]`. */
export function gather(
  { kernels, pieces }: Chunk,
  reports: Int32Array,
  stamp: number,
  findings: Finding[][],
): void {
  let index = 0;
  for (const { batchIndex } of pieces) {
    const row = findings[batchIndex];
    for (let slot = 0; slot < kernels.length; slot++)
      merge(row[slot], findingIn(reports, index++, stamp));
  }
}

/** Throws unless the report carries the stamp. */
function findingIn(reports: Int32Array, index: number, stamp: number): Finding {
  const at = index * REPORT_WORDS;
  if (reports[at + 5] !== stamp) throw new Error('a kernel did not run');
  return {
    firstBad: reports[at],
    peaks: [reports[at + 1], reports[at + 2], reports[at + 3]],
    checksum: reports[at + 4],
  };
}
