// backends/world/js/grid.ts.
import { add } from '../fixed';
import { LANES, VECTOR_BYTES, WORD_BYTES } from '../piece';
import { bitsOver } from '../scalar';
import { highOf, lowOf, WIDTH } from './box';
import { addTo, BOX_BYTES, BUCKETS_PER_BOX, classes, CLASSES, count, fourAt } from './memory';
import {
  LEVEL_BYTES,
  levels,
  scratch,
  setFour,
  setWord,
  sorted,
  starts,
  swept,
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

function classOf(box: usize): usize {
  return classes + bitsOver(wordAt(box, WIDTH), 0) * VECTOR_BYTES;
}

function bucketOf(box: usize): i32 {
  const level: usize = wordAt(classOf(box), LEVEL);
  const shift = wordAt(level, SHIFT);
  const y = (wordAt(box, 1) >> shift) * wordAt(level, STEP_Y);
  const z = (wordAt(box, 2) >> shift) * wordAt(level, STEP_Z);
  return wordAt(level, FIRST_BUCKET) + (((wordAt(box, 0) >> shift) + y + z) & wordAt(level, MASK));
}

function enrol(group: usize, boxes: i32, widest: i32): void {
  addTo(group, BOXES, boxes);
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

/** Makes each bucket's count into where it ends. */
function accumulate(buckets: i32): void {
  const zero = i32x4.splat(0);
  for (let bucket = 0, before = zero; bucket <= buckets; bucket += LANES) {
    let sums = fourAt(starts, bucket);
    sums = add(sums, i64x2.shl(sums, 32));
    sums = add(sums, i32x4.shuffle(sums, zero, 4, 4, 1, 1));
    setFour(starts, bucket, add(sums, before));
    before = add(before, i32x4.shuffle(sums, sums, 3, 3, 3, 3));
  }
}

export function sortBoxes(): void {
  const end = swept + count * BOX_BYTES;
  memory.fill(classes, 0, CLASSES * VECTOR_BYTES);
  for (let box = swept; box < end; box += BOX_BYTES) enrol(classOf(box), 1, wordAt(box, WIDTH));
  chooseLevels();
  const buckets = placeLevels();
  memory.fill(starts, 0, (buckets + LANES) * WORD_BYTES);
  for (let i = 0, box = swept; box < end; i++, box += BOX_BYTES) {
    const bucket = bucketOf(box);
    setWord(scratch, i, bucket);
    addTo(starts, bucket, 1);
  }
  accumulate(buckets);
  for (let i = 0, box = swept; box < end; i++, box += BOX_BYTES) {
    const bucket = wordAt(scratch, i);
    const slot = wordAt(starts, bucket) - 1;
    setWord(starts, bucket, slot);
    const to = sorted + slot * BOX_BYTES;
    v128.store(to, lowOf(box));
    v128.store(to, highOf(box), VECTOR_BYTES);
  }
}
