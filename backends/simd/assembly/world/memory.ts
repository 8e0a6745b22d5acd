// Where one world keeps what. backends/world/simd.ts is the other side.
import { VECTOR_BYTES, WORD_BYTES } from '../piece';
import { PULLS } from './space';

/** Two vectors: a state, a box, or the sums of a push. */
export const RECORD_BYTES = 2 * VECTOR_BYTES;
export const PAIR_BYTES = 2 * WORD_BYTES;
/** A level has at least this many buckets for each box, and less than twice as many. */
export const BUCKETS_PER_BOX = 2;
/** A box's class is the number of bits in its width. */
export const CLASSES = 31;
export const LEVEL_BYTES = 32;
const PAGE_BITS = 16;
const CACHE_LINE_BYTES = 64;

export let count = 0;
export let mostPairs = 0;
export let columnBytes = 0;

export let space: usize = 0;
/** A column for each of BODY_FIELDS, and one for each of PUSH_FIELDS. */
export let bodies: usize = 0;
export let pushes: usize = 0;
export let pairs: usize = 0;
/** Each body's place and motion side by side, so that a body met at random costs one cache line. */
export let states: usize = 0;
/** The boxes while contacts are detected, and the sums of pushes while they are resolved. */
export let records: usize = 0;
export let buckets: usize = 0;
export let starts: usize = 0;
export let classes: usize = 0;
export let levels: usize = 0;

let used: usize = 0;

function take(bytes: usize): usize {
  const start = used;
  used += (bytes + CACHE_LINE_BYTES - 1) & -CACHE_LINE_BYTES;
  return start;
}

/** False if there is no room. A page takes up real memory only once it is written to. */
export function allocate(bodyCount: i32, wells: i32, pairCount: i32): bool {
  count = bodyCount;
  mostPairs = pairCount;
  // No power of two, so that the columns fall in different sets of the cache.
  columnBytes = (count * WORD_BYTES) | (2 * CACHE_LINE_BYTES - 1);
  columnBytes += 1 + CACHE_LINE_BYTES;
  space = take((PULLS + wells) * WORD_BYTES);
  classes = take(CLASSES * VECTOR_BYTES);
  levels = take(CLASSES * LEVEL_BYTES);
  bodies = take(8 * columnBytes);
  pushes = take(6 * columnBytes);
  states = take(count * RECORD_BYTES);
  records = take(count * RECORD_BYTES);
  buckets = take(columnBytes);
  starts = take((2 * BUCKETS_PER_BOX * count + 1) * WORD_BYTES);
  pairs = take(mostPairs * PAIR_BYTES);
  return memory.grow(<i32>(used >> PAGE_BITS) + 1) >= 0;
}

export function wordAt(array: usize, index: i32): i32 {
  return load<i32>(array + index * WORD_BYTES);
}

export function setWord(array: usize, index: i32, value: i32): void {
  store<i32>(array + index * WORD_BYTES, value);
}

export function placeOf(i: i32): v128 {
  return v128.load(states + i * RECORD_BYTES);
}

export function motionOf(i: i32): v128 {
  return v128.load(states + i * RECORD_BYTES, VECTOR_BYTES);
}

export function massOf(i: i32): i32 {
  return wordAt(states + i * RECORD_BYTES, 7);
}

/** Copies a body from its columns into `states`. */
export function gather(i: i32): void {
  const body = bodies + i * WORD_BYTES;
  v128.store(states + i * RECORD_BYTES, across(body, 0, 6));
  v128.store(states + i * RECORD_BYTES, across(body, 3, 7), VECTOR_BYTES);
}

function across(row: usize, first: i32, fourth: i32): v128 {
  const x = row + first * columnBytes;
  const y = x + columnBytes;
  return i32x4(
    load<i32>(x),
    load<i32>(y),
    load<i32>(y + columnBytes),
    load<i32>(row + fourth * columnBytes),
  );
}

/** Puts a vector into three columns, from `first` on. */
export function scatter(columns: usize, first: i32, i: i32, vector: v128): void {
  const x = columns + first * columnBytes + i * WORD_BYTES;
  v128.store32_lane(x, vector, 0);
  v128.store32_lane(x + columnBytes, vector, 1);
  v128.store32_lane(x + 2 * columnBytes, vector, 2);
}
