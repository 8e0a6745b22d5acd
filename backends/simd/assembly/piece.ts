// The piece being judged, as backends/layout.ts packs it. Globals belong to one thread's instance.

export const LANES = 4;
export const WORD_BYTES = 4;
export const VECTOR_BYTES = LANES * WORD_BYTES;
/**
 * The distance between two planes, in words, and so the most samples that all staging buffers hold
 * together. It is a constant so that addresses need no arithmetic, and not a power of two so that
 * the planes fall in different cache sets.
 */
export const SPACING = 6_000_080;

const PREAMBLE_WORDS = 4;
const HEADER_WORDS = 5;

/** Where the samples that are being judged end. */
export let to = 0;
let origin: usize = 0;
let settings: usize = 0;

function word(at: i32): i32 {
  return load<i32>(at * WORD_BYTES);
}

export function stampOf(table: i32): i32 {
  return word(table);
}

export function slotsOf(table: i32): i32 {
  return word(table + 1);
}

export function codeOf(table: i32, slot: i32): i32 {
  return word(table + PREAMBLE_WORDS + slot);
}

/** Returns the first sample to judge. */
export function openPiece(table: i32, piece: i32, slot: i32): i32 {
  const header = table + PREAMBLE_WORDS + slotsOf(table) + piece * HEADER_WORDS;
  origin = word(header) * WORD_BYTES;
  to = word(header + 3);
  settings = word(word(header + 4) + slot) * WORD_BYTES;
  return word(header + 2);
}

/** Makes the words at this address the kernel's. */
export function openSettings(at: usize): void {
  settings = at;
}

/** Samples i to i + 3. Those past the end of the piece are junk, which `before` masks. */
export function samplesAt(i: i32): usize {
  return origin + i * WORD_BYTES;
}

export function indices(i: i32): v128 {
  return i32x4.add(i32x4.splat(i), i32x4(0, 1, 2, 3));
}

/** Which of samples i to i + 3 come before `end`. */
export function before(end: i32, i: i32): v128 {
  return i32x4.lt_s(indices(i), i32x4.splat(end));
}

/** One of the kernel's words. */
export function setting(index: i32): i32 {
  return load<i32>(settings + index * WORD_BYTES);
}

/** One of the kernel's words, in every lane. */
export function limit(index: i32): v128 {
  return v128.load32_splat(settings + index * WORD_BYTES);
}

/** Four of the kernel's words. Those past its last are junk. */
export function settingsFrom(index: i32): v128 {
  return v128.load(settings + index * WORD_BYTES);
}
