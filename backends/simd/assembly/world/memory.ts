// Where one world keeps what. backends/world/simd.ts is the other side.
import { LANES, VECTOR_BYTES, WORD_BYTES } from '../piece';
import { PX, VX } from '../ship';
import { PULLS } from './space';

export const BOX_BYTES = 2 * VECTOR_BYTES;
const PAIR_BYTES = 2 * WORD_BYTES;
/** A level has at least this many buckets for each box, and less than twice as many. */
export const BUCKETS_PER_BOX = 2;
/** A box's class is the number of bits in its width. */
export const CLASSES = 31;
export const LEVEL_BYTES = 32;
export const MOST_CANDIDATES = 2048;
/** The columns that follow the positions and velocities. */
export const RADIUS = 6,
  MASS = 7;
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
/** The boxes, in the order of their bodies and in that of their buckets. */
export let swept: usize = 0;
export let sorted: usize = 0;
/** A word for each body: its bucket while contacts are detected, and its crowd while they are resolved. */
export let scratch: usize = 0;
export let candidates: usize = 0;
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
  // An odd number of cache lines, so that the columns fall in different sets, with room to overhang.
  columnBytes = (count * WORD_BYTES) | (2 * CACHE_LINE_BYTES - 1);
  columnBytes += 1 + CACHE_LINE_BYTES;
  space = take((PULLS + wells) * WORD_BYTES);
  classes = take(CLASSES * VECTOR_BYTES);
  levels = take(CLASSES * LEVEL_BYTES);
  bodies = take(8 * columnBytes);
  pushes = take(6 * columnBytes);
  swept = take((count + LANES) * BOX_BYTES);
  sorted = take(count * BOX_BYTES);
  scratch = take(columnBytes);
  candidates = take(2 * MOST_CANDIDATES * WORD_BYTES);
  starts = take((2 * BUCKETS_PER_BOX * count + LANES) * WORD_BYTES);
  pairs = take(mostPairs * PAIR_BYTES);
  return memory.grow(<i32>(used >> PAGE_BITS) + 1) >= 0;
}

export function wordAt(array: usize, index: i32): i32 {
  return load<i32>(array + index * WORD_BYTES);
}

export function setWord(array: usize, index: i32, value: i32): void {
  store<i32>(array + index * WORD_BYTES, value);
}

export function columnOf(columns: usize, field: i32): usize {
  return columns + field * columnBytes;
}

/** A body as touch.ts takes it. */
export function placeOf(i: i32): v128 {
  return across(i, PX, RADIUS);
}

export function motionOf(i: i32): v128 {
  return across(i, VX, MASS);
}

export function massOf(i: i32): i32 {
  return fieldOf(i, MASS);
}

function fieldOf(i: i32, field: i32): i32 {
  return wordAt(columnOf(bodies, field), i);
}

function across(i: i32, x: i32, fourth: i32): v128 {
  return i32x4(fieldOf(i, x), fieldOf(i, x + 1), fieldOf(i, x + 2), fieldOf(i, fourth));
}

export function addTo(array: usize, index: i32, value: i32): void {
  setWord(array, index, wordAt(array, index) + value);
}

/** Words i to i + 3. */
export function fourAt(array: usize, i: i32): v128 {
  return v128.load(array + i * WORD_BYTES);
}

export function setFour(array: usize, i: i32, values: v128): void {
  v128.store(array + i * WORD_BYTES, values);
}
