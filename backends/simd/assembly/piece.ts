// The piece being judged, as backends/layout.ts packs it.

export const LANES = 4;
export const WORD_BYTES = 4;
const HEADER_BYTES = 6 * WORD_BYTES;

export let planeBytes = 0;
export let from = 0;
export let to = 0;
export let stamp = 0;
let origin: usize = 0;
let settings: usize = 0;

export function openPiece(chunk: usize, piece: i32, slot: i32): void {
  const header = chunk + piece * HEADER_BYTES;
  origin = chunk + word(header, 0) * WORD_BYTES;
  planeBytes = word(header, 1) * WORD_BYTES;
  from = word(header, 2);
  to = word(header, 3);
  const starts = chunk + word(header, 4) * WORD_BYTES;
  settings = starts + word(starts, slot) * WORD_BYTES;
  stamp = word(header, 5);
}

function word(address: usize, index: i32): i32 {
  return load<i32>(address + index * WORD_BYTES);
}

/** Samples i to i + 3. Those past the end of the piece are junk, which `inPiece` masks. */
export function samplesAt(i: i32): usize {
  return origin + i * WORD_BYTES;
}

export function indices(i: i32): v128 {
  return i32x4.add(i32x4.splat(i), i32x4(0, 1, 2, 3));
}

export function inPiece(i: i32): v128 {
  return i32x4.lt_s(indices(i), i32x4.splat(to));
}

/** One of the kernel's words. */
export function setting(index: i32): i32 {
  return word(settings, index);
}

/** The same, in every lane. */
export function limit(index: i32): v128 {
  return v128.load32_splat(settings + index * WORD_BYTES);
}
