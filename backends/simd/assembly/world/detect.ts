// backends/world/js/detect.ts. Both detectors return the number of pairs, or -1 if they do not fit.
import { add, shr, sub } from '../fixed';
import { VECTOR_BYTES } from '../piece';
import { IMMOVABLE } from '../push';
import { meets } from '../touch';
import { anyNegative, xOf, yOf, zOf } from '../vector';
import { BOXES, bucketOf, finest, putBox, SHIFT, sortBoxes, WIDEST } from './grid';
import { count, gather, LEVEL_BYTES, levels, massOf, mostPairs, motionOf, pairs } from './memory';
import { placeOf, RECORD_BYTES, records, setWord, space, starts, wordAt } from './memory';
import { MUTUAL } from './space';

const BODY = 3;

let found = 0;

function tryPair(own: usize, box: usize): void {
  const i = min(wordAt(own, BODY), wordAt(box, BODY));
  const j = max(wordAt(own, BODY), wordAt(box, BODY));
  const movable = i32(massOf(i) != IMMOVABLE) + i32(massOf(j) != IMMOVABLE);
  if (movable == 0 || movable > 1 + wordAt(space, MUTUAL)) return;
  if (!meets(placeOf(i), motionOf(i), placeOf(j), motionOf(j))) return;
  if (found < mostPairs) {
    setWord(pairs, 2 * found, i);
    setWord(pairs, 2 * found + 1, j);
  }
  found++;
}

/** The first box from `from` on that overlaps `own`. If there is none, it is not before `to`. */
function nextOverlap(own: usize, from: usize, to: usize): usize {
  const size = v128.load(own, VECTOR_BYTES);
  const high = add(v128.load(own), size);
  let box = from;
  for (; box < to; box += RECORD_BYTES) {
    const past = sub(high, v128.load(box));
    if (!anyNegative(v128.or(past, sub(add(size, v128.load(box, VECTOR_BYTES)), past)))) break;
  }
  return box;
}

function boxAt(slot: i32): usize {
  return records + slot * RECORD_BYTES;
}

function scan(own: usize, first: i32, last: i32, shift: i32, y: i32, z: i32): void {
  const end = boxAt(wordAt(starts, last + 1));
  let box = max(boxAt(wordAt(starts, first)), own + RECORD_BYTES);
  for (; (box = nextOverlap(own, box, end)) < end; box += RECORD_BYTES)
    if (wordAt(box, 1) >> shift == y && wordAt(box, 2) >> shift == z) tryPair(own, box);
}

function search(own: usize, level: usize): void {
  const shift = wordAt(level, SHIFT);
  const low = shr(sub(v128.load(own), i32x4.splat(wordAt(level, WIDEST))), shift);
  const high = shr(add(v128.load(own), v128.load(own, VECTOR_BYTES)), shift);
  for (let z = zOf(low); ; z = zOf(high)) {
    for (let y = yOf(low); ; y = yOf(high)) {
      const first = bucketOf(level, xOf(low), y, z);
      const last = bucketOf(level, xOf(high), y, z);
      const apart = <u32>(last - first) > 1;
      scan(own, first, select(first, last, apart), shift, y, z);
      if (apart) scan(own, last, last, shift, y, z);
      if (y == yOf(high)) break;
    }
    if (z == zOf(high)) break;
  }
}

export function detect(): i32 {
  found = 0;
  sortBoxes();
  let finer = records;
  for (let level = finest; level >= levels; level -= LEVEL_BYTES) {
    finer += wordAt(level, BOXES) * RECORD_BYTES;
    for (let own = records; own < finer && found <= mostPairs; own += RECORD_BYTES)
      search(own, level);
  }
  return found > mostPairs ? -1 : found;
}

export function detectAllPairs(): i32 {
  found = 0;
  for (let i = 0; i < count; i++) {
    gather(i);
    putBox(i, i);
  }
  const end = boxAt(count);
  for (let own = records; own < end && found <= mostPairs; own += RECORD_BYTES) {
    for (let box = own; (box = nextOverlap(own, box + RECORD_BYTES, end)) < end;) tryPair(own, box);
  }
  return found > mostPairs ? -1 : found;
}
