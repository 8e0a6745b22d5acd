// A chunk and its reports as 32-bit words. shaders/piece.wgsl and simd/assembly/piece.ts are the
// other side.
//
//   chunk:   a header for each piece, then each piece's settings and planes
//   header:  origin, plane length, from, to, where the settings are, stamp
//   reports: for each piece, for each slot: first bad, three peaks, checksum, stamp
//
// Sample i of plane p is at origin + p × plane length + i, with i counted from the batch's start.
import {
  CLEAN,
  emptyFinding,
  type Batch,
  type Finding,
  type Kernel,
  type KernelName,
} from '../kernels/kernel.js';
import { KERNEL_NAMES } from '../kernels/registry.js';
import { FIELDS } from '../physics/ship.js';
import { HEADER_WORDS, type Chunk } from './chunk.js';

export const WORD_BYTES = Int32Array.BYTES_PER_ELEMENT;
export const SLOTS = KERNEL_NAMES.length;
const REPORT_WORDS = 6;

let lastStamp = 0;

/** A kernel's place among a piece's settings and reports. */
export function slotOf({ name }: Pick<Kernel, 'name'>): number {
  return KERNEL_NAMES.indexOf(name as KernelName);
}

export function reportWords(pieces: number): number {
  return pieces * SLOTS * REPORT_WORDS;
}

/** Returns the chunk's stamp: fresh and never zero, so no stale or blank report can carry it. */
export function pack({ pieces, planes }: Chunk, words: Int32Array): number {
  const stamp = (lastStamp = (lastStamp % 0x7fffffff) + 1);
  let header = 0;
  let at = pieces.length * HEADER_WORDS;
  for (const { batch, settings, first, from, to } of pieces) {
    const length = to - first;
    words[header++] = at + settings.length - first;
    words[header++] = length;
    words[header++] = from;
    words[header++] = to;
    words[header++] = at;
    words[header++] = stamp;
    words.set(settings, at);
    at += settings.length;
    for (let p = 0; p < planes; p++, at += length) {
      const plane = batch.planes[FIELDS[p]];
      if (plane.length < to) throw new RangeError(`plane ${FIELDS[p]} is shorter than its batch`);
      // Making a view costs more than copying a short plane.
      words.set(plane.length === length ? plane : plane.subarray(first, to), at);
    }
  }
  return stamp;
}

/** The findings of one call, gathered from the reports on its chunks. */
export class Gatherer {
  readonly findings: Finding[][];
  private readonly slots: number[];

  constructor(kernels: readonly Kernel[], batches: readonly Batch[]) {
    this.findings = batches.map(() => kernels.map(emptyFinding));
    this.slots = kernels.map(slotOf);
  }

  add({ pieces }: Chunk, reports: Int32Array, stamp: number): void {
    const { slots } = this;
    for (let piece = 0; piece < pieces.length; piece++) {
      const row = this.findings[pieces[piece].batchIndex];
      for (let k = 0; k < slots.length; k++) {
        const at = (piece * SLOTS + slots[k]) * REPORT_WORDS;
        if (reports[at + 5] !== stamp) throw new Error('a kernel did not run');
        merge(row[k], reports, at);
      }
    }
  }
}

function merge(finding: Finding, reports: Int32Array, at: number): void {
  const firstBad = reports[at];
  if (firstBad !== CLEAN && (finding.firstBad === CLEAN || firstBad < finding.firstBad)) {
    finding.firstBad = firstBad;
  }
  const { peaks } = finding;
  for (let p = 0; p < peaks.length; p++) peaks[p] = Math.max(peaks[p], reports[at + 1 + p]);
  finding.checksum = (finding.checksum + reports[at + 4]) | 0;
}
