// games/race/bits.ts. A read may run past its body, which then counts as malformed.
import { SPACING, WORD_BYTES } from '../piece';

const WIDTH_BITS = 6;
const SMALL_BITS = 9;

/**
 * For each value of the next RUN_BITS, the run of whole codes that they start with: a byte for each of
 * up to six values, one for their length in bits, and one for how many they are. It lies after the planes.
 */
const RUNS = 13 * SPACING * WORD_BYTES;
const RUN_BITS = 11;
const RUN_BYTES = 8;
const MOST_IN_RUN = 6;
const LENGTH = RUNS + 6,
  COUNT = RUNS + 7;
export const RUNS_END = RUNS + (RUN_BYTES << RUN_BITS);

let body: usize = 0;
export let bit = 0;
export let malformed = false;

export function openBits(at: usize, from: i32): void {
  body = at;
  bit = from;
  malformed = false;
}

/** At least 57 bits. */
function peekAt(at: usize, from: i32): u64 {
  return load<u64>(at + (from >>> 3)) >> (<u32>(from & 7));
}

export function read(width: i32): i32 {
  const value = peekAt(body, bit) & (((<u64>1) << width) - 1);
  bit += width;
  return <i32>value;
}

export function unzigzag(code: i32): i32 {
  return (code >>> 1) ^ -(code & 1);
}

function readWidth(): i32 {
  const width = read(WIDTH_BITS);
  if (width <= 32) return width;
  malformed = true;
  return 0;
}

/** Puts the values `spacing` bytes apart. They are left for `unzigzagAt`, which takes four lanes at once. */
export function readList(into: usize, count: i32, spacing: i32): void {
  if (count == 0) return;
  const at = body;
  const width = readWidth();
  const from = bit;
  const mask = <i32>(((<u64>1) << width) - 1);
  bit = from + count * width;
  // Most lists have two to four values, and a loop would cost as much as they do.
  store<i32>(into, (<i32>peekAt(at, from)) & mask);
  if (count > 1) store<i32>(into + spacing, (<i32>peekAt(at, from + width)) & mask);
  if (count > 2) store<i32>(into + 2 * spacing, (<i32>peekAt(at, from + 2 * width)) & mask);
  if (count > 3) store<i32>(into + 3 * spacing, (<i32>peekAt(at, from + 3 * width)) & mask);
  for (let i = 4; i < count; i++)
    store<i32>(into + i * spacing, (<i32>peekAt(at, from + i * width)) & mask);
}

export function unzigzagAt(at: usize): v128 {
  const codes = v128.load(at);
  return v128.xor(i32x4.shr_u(codes, 1), i32x4.shr_s(i32x4.shl(codes, 31), 31));
}

export function skipList(count: i32): void {
  const width = readWidth();
  bit += count * width;
}

function valueOf(next: i32, zeros: i32): i32 {
  return unzigzag((((next >> (zeros + 1)) & ((1 << zeros) - 1)) | (1 << zeros)) - 1);
}

export function readSmall(): i32 {
  const next = <i32>peekAt(body, bit);
  const zeros = min(ctz(next), SMALL_BITS);
  if (zeros != ctz(next)) malformed = true;
  bit += 2 * zeros + 1;
  return valueOf(next, zeros);
}

function runOf(next: u64): usize {
  return ((<usize>next) << 3) & ((RUN_BYTES << RUN_BITS) - RUN_BYTES);
}

/**
 * Reads from 1 to 30 codes, and puts each value into a byte. It writes junk into the seven bytes after
 * them. Returns the address after the last.
 */
export function readSmalls(into: usize): usize {
  let from = bit;
  let next = peekAt(body, from);
  if (load<u8>(runOf(next), COUNT) == 0) {
    store<u8>(into, readSmall());
    return into + 1;
  }
  // Five runs fit in what was read. A code that is too long for the table holds up those after it.
  for (let i = 0; i < 5; i++) {
    const run = runOf(next);
    const length = load<u8>(run, LENGTH);
    store<u64>(into, load<u64>(run, RUNS));
    into += load<u8>(run, COUNT);
    from += length;
    next >>= length;
  }
  bit = from;
  return into;
}

/** Takes back the values from `first` up to `end`, which `readSmalls` has put there. */
export function unreadSmalls(first: usize, end: usize): void {
  let length = 0;
  for (let at = first; at < end; at++) {
    const value = <i32>load<i8>(at);
    length += 63 - 2 * clz(((value << 1) ^ (value >> 31)) + 1);
  }
  bit -= length;
}

export function writeRuns(): void {
  for (let bits = 0; bits < 1 << RUN_BITS; bits++) {
    const run = runOf(bits);
    let length = 0;
    let count = 0;
    for (; count < MOST_IN_RUN; count++) {
      const zeros = ctz(bits >> length);
      if (length + 2 * zeros + 1 > RUN_BITS) break;
      store<u8>(run + count, valueOf(bits >> length, zeros), RUNS);
      length += 2 * zeros + 1;
    }
    store<u8>(run, length, LENGTH);
    store<u8>(run, count, COUNT);
  }
}
