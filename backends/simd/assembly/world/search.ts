// The search of backends/world/js/detect.ts. A row of cells holds a handful of boxes, and a loop over
// each row would end on a branch that cannot be predicted. So rows are first written out as one list
// of candidates, which is then sifted in one loop.
import { add, mul, shr, sub } from '../fixed';
import { indices, LANES } from '../piece';
import { fourthOf, xOf, yOf, zOf } from '../vector';
import { highOf, lowOf, overlaps } from './box';
import { FIRST_BUCKET, MASK, SHIFT, STEP_Y, STEP_Z, WIDEST } from './grid';
import { BOX_BYTES, candidates, MOST_CANDIDATES, mostPairs, setFour, setWord } from './memory';
import { sorted, starts, wordAt } from './memory';
import { found, tryPair } from './pairs';

/** A candidate is a box's slot, under the row that it was met in and the seeker's place in its group. */
const SLOT_BITS = 22,
  ROW_BITS = 2;
const SEEKER_SHIFT = SLOT_BITS + ROW_BITS;
const GROUP = 64;

/** The slot of the first seeker of the group, and the level in which they seek. */
let group = 0;
let level: usize = 0;

function boxAt(slot: i32): usize {
  return sorted + slot * BOX_BYTES;
}

function seekerOf(candidate: i32): usize {
  return boxAt(group + (candidate >> SEEKER_SHIFT));
}

function boxOf(candidate: i32): usize {
  return boxAt(candidate & ((1 << SLOT_BITS) - 1));
}

/** The first and the last cell that could hold the low corner of a box that overlaps `own`. */
function firstCell(own: usize): v128 {
  return shr(sub(lowOf(own), i32x4.splat(wordAt(level, WIDEST))), wordAt(level, SHIFT));
}

function lastCell(own: usize): v128 {
  return shr(highOf(own), wordAt(level, SHIFT));
}

/** Rows share buckets, and a box counts only in its own. Bit 0 of a row's number is y, and bit 1 is z. */
function inOwnRow(candidate: i32): bool {
  const cell = shr(lowOf(boxOf(candidate)), wordAt(level, SHIFT));
  const beyondFirst = i32x4.bitmask(i32x4.ne(cell, firstCell(seekerOf(candidate))));
  return ((beyondFirst >> 1) & 3) == ((candidate >> SLOT_BITS) & 3);
}

function sift(listed: i32): void {
  let kept = 0;
  for (let at = 0; at < listed; at++) {
    const candidate = wordAt(candidates, at);
    const own = seekerOf(candidate);
    setWord(candidates, kept, candidate);
    kept += i32(overlaps(lowOf(own), highOf(own), boxOf(candidate)));
  }
  for (let at = 0; at < kept; at++) {
    const candidate = wordAt(candidates, at);
    if (inOwnRow(candidate)) tryPair(seekerOf(candidate), boxOf(candidate));
  }
}

function startsOf(buckets: v128, next: i32): v128 {
  return i32x4(
    wordAt(starts, xOf(buckets) + next),
    wordAt(starts, yOf(buckets) + next),
    wordAt(starts, zOf(buckets) + next),
    wordAt(starts, fourthOf(buckets) + next),
  );
}

/** Writes eight candidates, whatever the length. Returns the length of the list. */
function listShort(listed: i32, first: v128, length: i32): i32 {
  setFour(candidates, listed, add(first, indices(0)));
  setFour(candidates, listed + LANES, add(first, indices(LANES)));
  return listed + length;
}

function listLong(listed: i32, first: i32, length: i32): i32 {
  for (let done = 0; done < length; done += 2 * LANES) {
    listed = listShort(listed, i32x4.splat(first + done), min(2 * LANES, length - done));
    if (listed < MOST_CANDIDATES) continue;
    sift(listed);
    listed = 0;
  }
  return listed;
}

function seek(listed: i32, slot: i32): i32 {
  const low = firstCell(boxAt(slot));
  const high = lastCell(boxAt(slot));
  // The four rows, a lane each. Where the cells are one along y or z, the second row is left out.
  const y = i32x4.shuffle(low, high, 1, 5, 1, 5);
  const z = i32x4.shuffle(low, high, 2, 2, 6, 6);
  const repeated = v128.or(
    v128.and(i32x4.eq(y, i32x4.shuffle(low, low, 1, 1, 1, 1)), i32x4(0, -1, 0, -1)),
    v128.and(i32x4.eq(z, i32x4.shuffle(low, low, 2, 2, 2, 2)), i32x4(0, 0, -1, -1)),
  );
  const rows = add(
    mul(y, i32x4.splat(wordAt(level, STEP_Y))),
    mul(z, i32x4.splat(wordAt(level, STEP_Z))),
  );
  const mask = i32x4.splat(wordAt(level, MASK));
  const origin = i32x4.splat(wordAt(level, FIRST_BUCKET));
  let first = add(origin, v128.and(add(rows, i32x4.shuffle(low, low, 0, 0, 0, 0)), mask));
  const last = add(origin, v128.and(add(rows, i32x4.shuffle(high, high, 0, 0, 0, 0)), mask));
  const tags = add(i32x4.splat((slot - group) << SEEKER_SHIFT), i32x4.shl(indices(0), SLOT_BITS));

  // Where the table or the coordinates wrap, a row's two buckets are apart, and take a round each.
  for (let skipped = repeated; ; first = last) {
    const apart = i32x4.gt_u(sub(last, first), i32x4.splat(1));
    const from = i32x4.max_s(startsOf(first, 0), i32x4.splat(slot + 1));
    const to = startsOf(v128.bitselect(first, last, apart), 1);
    const lengths = v128.andnot(sub(i32x4.max_s(from, to), from), skipped);
    listed = listRows(listed, add(tags, from), lengths);
    if (!v128.any_true(apart)) break;
    skipped = v128.or(skipped, v128.not(apart));
  }
  return listed;
}

function listRows(listed: i32, firsts: v128, lengths: v128): i32 {
  if (listed >= MOST_CANDIDATES || v128.any_true(i32x4.gt_s(lengths, i32x4.splat(2 * LANES)))) {
    for (let row = 0; row < LANES; row++) {
      listed = listLong(listed, xOf(firsts), xOf(lengths));
      firsts = i32x4.shuffle(firsts, firsts, 1, 2, 3, 0);
      lengths = i32x4.shuffle(lengths, lengths, 1, 2, 3, 0);
    }
    return listed;
  }
  listed = listShort(listed, i32x4.shuffle(firsts, firsts, 0, 0, 0, 0), xOf(lengths));
  listed = listShort(listed, i32x4.shuffle(firsts, firsts, 1, 1, 1, 1), yOf(lengths));
  listed = listShort(listed, i32x4.shuffle(firsts, firsts, 2, 2, 2, 2), zOf(lengths));
  return listShort(listed, i32x4.shuffle(firsts, firsts, 3, 3, 3, 3), fourthOf(lengths));
}

/** Each of the first `seekers` boxes looks for the later boxes of a level that it touches. */
export function search(seekers: i32, within: usize): void {
  level = within;
  for (group = 0; group < seekers && found <= mostPairs; group += GROUP) {
    let listed = 0;
    for (let slot = group; slot < min(seekers, group + GROUP); slot++) listed = seek(listed, slot);
    sift(listed);
  }
}
