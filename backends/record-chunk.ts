// Cuts records into chunks of whole pages. shaders/records.wgsl and simd/assembly/stepped/replay.ts
// are the other side.
//
//   chunk:   stamp, the number of records, what to add to a start, the width of a result, the
//            starts, and then the pages
//   reports: a result for each record, and then the stamp, which is written with the last
import type { Page, Records } from '../games/records.js';
import type { Capacity } from './chunk.js';
import { copyWords, freshStamp } from './layout.js';

const PREAMBLE_WORDS = 4;

/** The records that go to a device together. */
export interface RecordChunk {
  records: Records;
  from: Page;
  to: Page;
  count: number;
  /** Its size on the device. */
  words: number;
  /** The size of one record's result. */
  width: number;
  reportWords: number;
  stamp: number;
}

function wordsBetween(from: Page, to: Page): number {
  return PREAMBLE_WORDS + to.record - from.record + to.word - from.word;
}

/** Each chunk holds at least one page. */
export function recordChunksOf(records: Records, width: number, capacity: Capacity): RecordChunk[] {
  const { pages } = records;
  const fits = (from: Page, to: Page): boolean =>
    to.record - from.record <= Math.min(capacity.records, capacity.words / width) &&
    wordsBetween(from, to) <= capacity.words;
  const chunks: RecordChunk[] = [];
  for (let first = 0, end = 1; end < pages.length; first = end++) {
    while (end + 1 < pages.length && fits(pages[first], pages[end + 1])) end++;
    const [from, to] = [pages[first], pages[end]];
    const [count, words] = [to.record - from.record, wordsBetween(from, to)];
    const reportWords = count * width + 1;
    chunks.push({ records, from, to, count, words, width, reportWords, stamp: freshStamp() });
  }
  return chunks;
}

export function copyRecords(chunk: RecordChunk, words: Int32Array, at: number): void {
  const { records, from, to, count } = chunk;
  words[at] = chunk.stamp;
  words[at + 1] = count;
  words[at + 2] = PREAMBLE_WORDS + count - from.word;
  words[at + 3] = chunk.width;
  copyWords(records.starts, from.record, to.record, words, at + PREAMBLE_WORDS);
  copyWords(records.words, from.word, to.word, words, at + PREAMBLE_WORDS + count);
}

/** Throws unless the reports carry the stamp. */
export function gatherRecords(chunk: RecordChunk, reports: Int32Array, results: Int32Array): void {
  const { width, from, stamp, reportWords } = chunk;
  if (reports[reportWords - 1] !== stamp) throw new Error('a kernel did not run');
  copyWords(reports, 0, reportWords - 1, results, width * from.record);
}
