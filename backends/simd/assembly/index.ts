// Threads share one memory, so this module has no data of its own in it. The host says where to write.
import { judgeContact } from './contact';
import { clearFinding, REPORT_WORDS, writeReport } from './finding';
import { codeOf, openPiece, slotsOf, SPACING, stampOf, to, WORD_BYTES } from './piece';
import { judgeReach } from './reach';
import { judgeReplay } from './replay';
import { RUNS_END, writeRuns } from './stepped/bits';
import { SCRATCH_BYTES } from './stepped/memory';
import { replayGroup } from './stepped/replay';
import { judgeThrust } from './thrust';

/** A kernel's code is its place in games/race/kernels/registry.ts. */
const THRUST = 0,
  REACH = 1,
  REPLAY = 2;

/** A fast path accepts or declines this many samples at once. */
const BLOCK = 128;
/** Twice as many for `thrust`, which does less to each. */
const THRUST_BLOCK = 256;

/** A thread takes this many stepped segments at a time. */
const RECORDS_TAKEN = 32;
/** Scratch space starts this many words after the start of the reports, and there is room for this many threads. */
const SCRATCH = 1 << 16,
  MOST_THREADS = 48;

export function spacing(): i32 {
  return SPACING;
}

export function fixedWords(): i32 {
  return RUNS_END / WORD_BYTES;
}

export function prepare(): void {
  writeRuns();
}

/** Threads share a chunk by taking each piece from one counter. */
function take(cursor: i32): i32 {
  return atomic.add<i32>(cursor * WORD_BYTES, 1);
}

/** Runs all of the chunk's kernels on one piece, while it is in the cache, and then on the next. */
export function judge(table: i32, reports: i32, pieces: i32, cursor: i32): void {
  const slots = slotsOf(table);
  for (let piece = take(cursor); piece < pieces; piece = take(cursor)) {
    for (let slot = 0; slot < slots; slot++) {
      const code = codeOf(table, slot);
      const block = code == THRUST ? THRUST_BLOCK : BLOCK;
      clearFinding();
      for (let from = openPiece(table, piece, slot); from < to; from += block) {
        const end = min(from + block, to);
        if (code == THRUST) judgeThrust(from, end);
        else if (code == REACH) judgeReach(from, end);
        else if (code == REPLAY) judgeReplay(from, end);
        else judgeContact(from, end);
      }
      writeReport(reports + (piece * slots + slot) * REPORT_WORDS, stampOf(table));
    }
  }
}

/** Replays the chunk's stepped segments. */
export function replay(table: i32, reports: i32, records: i32, cursor: i32): void {
  const thread = take(cursor + 1);
  if (thread >= MOST_THREADS) return;
  const scratch = (reports + SCRATCH) * WORD_BYTES + thread * SCRATCH_BYTES;
  for (
    let first = RECORDS_TAKEN * take(cursor);
    first < records;
    first = RECORDS_TAKEN * take(cursor)
  ) {
    const end = min(first + RECORDS_TAKEN, records);
    while (first < end)
      first += replayGroup(table * WORD_BYTES, reports * WORD_BYTES, first, end, scratch);
  }
}
