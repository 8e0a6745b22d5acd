// A swept box is two vectors: its low corner and its body's number, and its high corner and its width.
import { add, sub } from '../fixed';
import { indices, LANES, VECTOR_BYTES } from '../piece';
import { PX, VX, X, Y, Z } from '../ship';
import { stride } from '../touch';
import { anyNegative } from '../vector';
import { bodies, BOX_BYTES, columnOf, count, fourAt, RADIUS, swept } from './memory';

export const BODY = 3,
  WIDTH = 7;

export function lowOf(box: usize): v128 {
  return v128.load(box);
}

export function highOf(box: usize): v128 {
  return v128.load(box, VECTOR_BYTES);
}

/** Compares differences, because coordinates wrap. */
export function overlaps(low: v128, high: v128, box: usize): bool {
  return !anyNegative(v128.or(sub(high, lowOf(box)), sub(highOf(box), low)));
}

/** Turns one vector of four boxes from columns into rows. */
function storeRows(at: usize, x: v128, y: v128, z: v128, fourth: v128): void {
  const frontXY = i32x4.shuffle(x, y, 0, 4, 1, 5);
  const backXY = i32x4.shuffle(x, y, 2, 6, 3, 7);
  const frontRest = i32x4.shuffle(z, fourth, 0, 4, 1, 5);
  const backRest = i32x4.shuffle(z, fourth, 2, 6, 3, 7);
  v128.store(at, i64x2.shuffle(frontXY, frontRest, 0, 2));
  v128.store(at, i64x2.shuffle(frontXY, frontRest, 1, 3), BOX_BYTES);
  v128.store(at, i64x2.shuffle(backXY, backRest, 0, 2), 2 * BOX_BYTES);
  v128.store(at, i64x2.shuffle(backXY, backRest, 1, 3), 3 * BOX_BYTES);
}

function fieldsAt(i: i32, field: i32): v128 {
  return fourAt(columnOf(bodies, field), i);
}

export function sweep(): void {
  const zero = i32x4.splat(0);
  // prettier-ignore
  for (let i = 0; i < count; i += LANES) {
    const radius = fieldsAt(i, RADIUS);
    const x = fieldsAt(i, PX + X), wayX = stride(fieldsAt(i, VX + X));
    const y = fieldsAt(i, PX + Y), wayY = stride(fieldsAt(i, VX + Y));
    const z = fieldsAt(i, PX + Z), wayZ = stride(fieldsAt(i, VX + Z));
    const longest = i32x4.max_s(i32x4.abs(wayX), i32x4.max_s(i32x4.abs(wayY), i32x4.abs(wayZ)));
    storeRows(
      swept + i * BOX_BYTES,
      add(sub(x, radius), i32x4.min_s(wayX, zero)),
      add(sub(y, radius), i32x4.min_s(wayY, zero)),
      add(sub(z, radius), i32x4.min_s(wayZ, zero)),
      indices(i),
    );
    storeRows(
      swept + i * BOX_BYTES + VECTOR_BYTES,
      add(add(x, radius), i32x4.max_s(wayX, zero)),
      add(add(y, radius), i32x4.max_s(wayY, zero)),
      add(add(z, radius), i32x4.max_s(wayZ, zero)),
      add(add(radius, radius), longest),
    );
  }
}
