// games/race/kernels/reach.ts in SIMD: 3.5 times as fast as `js` (docs/performance.md has the
// measurement).
import { mix, noteBad, notePeak } from './finding';
import { add, or3, sub, xor3 } from './fixed';
import { illegal, quarterNorm } from './legal';
import { before, LANES, limit, samplesAt, setting } from './piece';
import { flownFrom, hasScene } from './scene';
import { field, PX, QW, QX, QY, QZ, VX, X, Y, Z } from './ship';
import { lengthSquared } from './sphere';
import { atWall, coast, travel } from './step';

const POSITION_SHIFT = 8,
  POSITION_LIMIT = 9,
  VELOCITY_SHIFT = 10,
  VELOCITY_LIMIT = 11,
  TURN_LIMIT = 12,
  SCENE = 13;

function arrival(ships: usize, axis: i32): v128 {
  const velocity = field(ships, VX + axis);
  const beforeBounce = i32x4.neg(add(velocity, velocity));
  return v128.bitselect(beforeBounce, velocity, atWall(field(ships, PX + axis), axis));
}

export function judgeReach(from: i32, end: i32): void {
  // Inlining makes each call a separate loop, so the common one has no branch on pushes.
  if (hasScene(SCENE)) judgeTicks(from, end, true);
  else judgeTicks(from, end, false);
}

function judgeTicks(from: i32, end: i32, pushed: bool): void {
  for (let i = from; i < end; i += LANES) {
    const last = samplesAt(i - 1);
    const ships = samplesAt(i);
    const vx = coast(flownFrom(i, VX + X, SCENE, pushed), X);
    const vy = coast(flownFrom(i, VX + Y, SCENE, pushed), Y);
    const vz = coast(flownFrom(i, VX + Z, SCENE, pushed), Z);
    const position = lengthSquared(
      sub(field(ships, PX + X), travel(flownFrom(i, PX + X, SCENE, pushed), vx, X)),
      sub(field(ships, PX + Y), travel(flownFrom(i, PX + Y, SCENE, pushed), vy, Y)),
      sub(field(ships, PX + Z), travel(flownFrom(i, PX + Z, SCENE, pushed), vz, Z)),
      setting(POSITION_SHIFT),
    );
    const velocity = lengthSquared(
      sub(arrival(ships, X), vx),
      sub(arrival(ships, Y), vy),
      sub(arrival(ships, Z), vz),
      setting(VELOCITY_SHIFT),
    );
    const turn = quarterNorm(
      sub(field(ships, QW), field(last, QW)),
      sub(field(ships, QX), field(last, QX)),
      sub(field(ships, QY), field(last, QY)),
      sub(field(ships, QZ), field(last, QZ)),
    );
    const strayed = or3(
      i32x4.gt_s(position, limit(POSITION_LIMIT)),
      i32x4.gt_s(velocity, limit(VELOCITY_LIMIT)),
      i32x4.gt_s(turn, limit(TURN_LIMIT)),
    );
    const live = before(end, i);
    notePeak(0, v128.and(position, live));
    notePeak(1, v128.and(velocity, live));
    notePeak(2, v128.and(turn, live));
    mix(xor3(position, velocity, turn), i, live);
    noteBad(v128.or(strayed, illegal(ships)), i, live);
  }
}
