// backends/world/js/grid.ts. A box is two vectors: its low corner, with its body's number in the
// fourth lane, and its size.
import { add, shr, sub } from '../fixed';
import { VECTOR_BYTES } from '../piece';
import { bitsOver } from '../scalar';
import { stride } from '../touch';
import { fourthOf, largestOf, withFourth, xOf, yOf, zOf } from '../vector';
import { buckets, BUCKETS_PER_BOX, classes, CLASSES, count, gather, LEVEL_BYTES } from './memory';
import {
  levels,
  motionOf,
  placeOf,
  RECORD_BYTES,
  records,
  setWord,
  starts,
  wordAt,
} from './memory';

/** The words of a level. A class has the first two, and then its level. */
export const BOXES = 0,
  WIDEST = 1,
  SHIFT = 2,
  FIRST_BUCKET = 3,
  MASK = 4,
  STEP_Y = 5,
  STEP_Z = 6;
const LEVEL = 2;

/** The levels lie coarsest first, and their buckets finest first. */
export let finest: usize = 0;

function radiusOf(i: i32): v128 {
  return i32x4.splat(fourthOf(placeOf(i)));
}

function cornerOf(i: i32): v128 {
  return add(sub(placeOf(i), radiusOf(i)), i32x4.min_s(stride(motionOf(i)), i32x4.splat(0)));
}

function sizeOf(i: i32): v128 {
  return add(i32x4.shl(radiusOf(i), 1), i32x4.abs(stride(motionOf(i))));
}

export function putBox(i: i32, slot: i32): void {
  v128.store(records + slot * RECORD_BYTES, withFourth(cornerOf(i), i));
  v128.store(records + slot * RECORD_BYTES, sizeOf(i), VECTOR_BYTES);
}

export function bucketOf(level: usize, x: i32, y: i32, z: i32): i32 {
  const spread = x + y * wordAt(level, STEP_Y) + z * wordAt(level, STEP_Z);
  return wordAt(level, FIRST_BUCKET) + (spread & wordAt(level, MASK));
}

function enrol(group: usize, boxes: i32, widest: i32): void {
  setWord(group, BOXES, wordAt(group, BOXES) + boxes);
  if (widest > wordAt(group, WIDEST)) setWord(group, WIDEST, widest);
}

function chooseLevels(): void {
  memory.fill(levels, 0, CLASSES * LEVEL_BYTES);
  finest = levels - LEVEL_BYTES;
  for (let bits = CLASSES - 1; bits >= 0; bits--) {
    const group = classes + bits * VECTOR_BYTES;
    const boxes = wordAt(group, BOXES);
    if (boxes == 0) continue;
    if (finest < levels || wordAt(finest, SHIFT) != bits + 2 || boxes > 4 * wordAt(finest, BOXES)) {
      finest += LEVEL_BYTES;
      setWord(finest, SHIFT, bits + 1);
    }
    enrol(finest, boxes, wordAt(group, WIDEST));
    setWord(group, LEVEL, <i32>finest);
  }
}

/** Returns where their buckets end. */
function placeLevels(): i32 {
  let end = 0;
  for (let level = finest; level >= levels; level -= LEVEL_BYTES) {
    const spare = clz(BUCKETS_PER_BOX * wordAt(level, BOXES) - 1);
    setWord(level, FIRST_BUCKET, end);
    setWord(level, MASK, -1 >>> spare);
    setWord(level, STEP_Y, ((<i32>0xd1b54a33) >>> spare) | 1);
    setWord(level, STEP_Z, ((<i32>0xabc98389) >>> spare) | 1);
    end += wordAt(level, MASK) + 1;
  }
  return end;
}

export function sortBoxes(): void {
  memory.fill(classes, 0, CLASSES * VECTOR_BYTES);
  for (let i = 0; i < count; i++) {
    gather(i);
    const width = largestOf(sizeOf(i));
    const group = classes + bitsOver(width, 0) * VECTOR_BYTES;
    enrol(group, 1, width);
    // Until its bucket is known.
    setWord(buckets, i, <i32>group);
  }
  chooseLevels();
  const end = placeLevels();
  memory.fill(starts, 0, (end + 1) * sizeof<i32>());
  for (let i = 0; i < count; i++) {
    const level: usize = wordAt(wordAt(buckets, i), LEVEL);
    const cell = shr(cornerOf(i), wordAt(level, SHIFT));
    const bucket = bucketOf(level, xOf(cell), yOf(cell), zOf(cell));
    setWord(buckets, i, bucket);
    setWord(starts, bucket, wordAt(starts, bucket) + 1);
  }
  for (let bucket = 0, sum = 0; bucket <= end; bucket++) {
    sum += wordAt(starts, bucket);
    setWord(starts, bucket, sum);
  }
  for (let i = 0; i < count; i++) {
    const bucket = wordAt(buckets, i);
    const slot = wordAt(starts, bucket) - 1;
    setWord(starts, bucket, slot);
    putBox(i, slot);
  }
}
