// games/race/kernels/legal.ts.
import { add, exceeds, or3, shr, sub, widest } from './fixed';
import { TOP_SPEED, WALL } from './limits';
import { limit, samplesAt, VECTOR_BYTES } from './piece';
import { field, PX, QW, QX, QY, QZ, VX, X, Y, Z } from './ship';
import { cappedSquare } from './sphere';

export function outsideWalls(ships: usize): v128 {
  return or3(
    exceeds(field(ships, PX + X), limit(WALL + X)),
    exceeds(field(ships, PX + Y), limit(WALL + Y)),
    exceeds(field(ships, PX + Z), limit(WALL + Z)),
  );
}

/** False only if every ship is strictly inside the walls. Junk past `end` may make it true. */
export function nearWalls(from: i32, end: i32): bool {
  let x = i32x4.splat(0);
  let y = x;
  let z = x;
  const stop = samplesAt(end);
  for (let ships = samplesAt(from); ships < stop; ships += VECTOR_BYTES) {
    x = widest(x, field(ships, PX + X));
    y = widest(y, field(ships, PX + Y));
    z = widest(z, field(ships, PX + Z));
  }
  return v128.any_true(
    or3(
      i32x4.ge_u(x, limit(WALL + X)),
      i32x4.ge_u(y, limit(WALL + Y)),
      i32x4.ge_u(z, limit(WALL + Z)),
    ),
  );
}

function quarterSquare(component: v128): v128 {
  return cappedSquare(shr(component, 1), 20_000);
}

export function quarterNorm(w: v128, x: v128, y: v128, z: v128): v128 {
  return add(add(quarterSquare(w), quarterSquare(x)), add(quarterSquare(y), quarterSquare(z)));
}

export function illegal(ships: usize): v128 {
  const topSpeed = limit(TOP_SPEED);
  const tooFast = or3(
    exceeds(field(ships, VX + X), topSpeed),
    exceeds(field(ships, VX + Y), topSpeed),
    exceeds(field(ships, VX + Z), topSpeed),
  );
  const norm = quarterNorm(field(ships, QW), field(ships, QX), field(ships, QY), field(ships, QZ));
  const notUnit = exceeds(sub(norm, i32x4.splat(1 << 28)), i32x4.splat(1 << 21));
  return or3(outsideWalls(ships), tooFast, notUnit);
}
