// games/race/bits.ts. A read may run past its body, which then counts as malformed.
import { SPACING, WORD_BYTES } from '../piece';

const WIDTH_BITS = 6;
const SMALL_BITS = 9;

/**
 * For each value of the next 13 bits, the code that they start with: its length, and in the high
 * byte its value. That covers every change between two legal throttles. It lies after the planes.
 */
export const CODES = 13 * SPACING * WORD_BYTES;
export const CODE_BITS = 13;
/** The length of a longer code. Five of these still sum to one byte. */
export const TOO_LONG = 51;

let body: usize = 0;
export let bit = 0;
export let malformed = false;

export function openBits(at: usize, from: i32): void {
  body = at;
  bit = from;
  malformed = false;
}

/** At least 57 bits. */
export function peekAt(at: usize, from: i32): u64 {
  return load<u64>(at + (from >> 3)) >> (from & 7);
}

export function read(width: i32): i32 {
  const value = peekAt(body, bit) & ((<u64>1 << width) - 1);
  bit += width;
  return <i32>value;
}

function unzigzag(code: i32): i32 {
  return (code >>> 1) ^ -(code & 1);
}

function readWidth(): i32 {
  const width = read(WIDTH_BITS);
  if (width <= 32) return width;
  malformed = true;
  return 0;
}

/** Puts the values `spacing` bytes apart. */
export function readList(into: usize, count: i32, spacing: i32): void {
  if (count == 0) return;
  const width = readWidth();
  const mask = (<u64>1 << width) - 1;
  let from = bit;
  for (const at = body, end = into + count * spacing; into < end; into += spacing) {
    store<i32>(into, unzigzag(<i32>(peekAt(at, from) & mask)));
    from += width;
  }
  bit = from;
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

export function writeCodes(): void {
  for (let next = 0; next < 1 << CODE_BITS; next++) {
    const length = 2 * ctz(next) + 1;
    const code = length > CODE_BITS ? TOO_LONG : length | (valueOf(next, ctz(next)) << 8);
    store<u16>(2 * next, code, CODES);
  }
}
