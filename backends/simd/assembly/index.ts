// One export for each kernel, under the kernel's name. Each judges every piece of a chunk.
import { clearFinding, REPORT_BYTES, writeReport } from './finding';
import { openPiece } from './piece';
import { judgeReach } from './reach';
import { judgeReplay } from './replay';
import { judgeThrust } from './thrust';

/** The host may use all memory from this address on. */
export function freeMemory(): usize {
  return (__heap_base + 15) & ~15;
}

function judgeChunk(
  judge: () => void,
  chunk: usize,
  pieces: i32,
  reports: usize,
  slot: i32,
  slots: i32,
): void {
  for (let piece = 0; piece < pieces; piece++) {
    openPiece(chunk, piece, slot);
    clearFinding();
    judge();
    writeReport(reports + (piece * slots + slot) * REPORT_BYTES);
  }
}

export function thrust(chunk: usize, pieces: i32, reports: usize, slot: i32, slots: i32): void {
  judgeChunk(judgeThrust, chunk, pieces, reports, slot, slots);
}

export function reach(chunk: usize, pieces: i32, reports: usize, slot: i32, slots: i32): void {
  judgeChunk(judgeReach, chunk, pieces, reports, slot, slots);
}

export function replay(chunk: usize, pieces: i32, reports: usize, slot: i32, slots: i32): void {
  judgeChunk(judgeReplay, chunk, pieces, reports, slot, slots);
}
