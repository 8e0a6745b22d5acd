// kernels/reach.ts.
import { mix, noteBad, notePeak } from './finding';
import { add, or3, sub, xor3 } from './fixed';
import { illegal, quarterNorm } from './legal';
import { before, LANES, limit, samplesAt, setting } from './piece';
import { field, PX, QW, QX, QY, QZ, VX, X, Y, Z } from './ship';
import { lengthSquared } from './sphere';
import { atWall, coast, travel } from './step';

const POSITION_SHIFT = 8,
  POSITION_LIMIT = 9,
  VELOCITY_SHIFT = 10,
  VELOCITY_LIMIT = 11,
  TURN_LIMIT = 12;

function arrival(ships: usize, axis: i32): v128 {
  const velocity = field(ships, VX + axis);
  const beforeBounce = i32x4.neg(add(velocity, velocity));
  return v128.bitselect(beforeBounce, velocity, atWall(field(ships, PX + axis), axis));
}

export function judgeReach(from: i32, end: i32): void {
  for (let i = from; i < end; i += LANES) {
    const last = samplesAt(i - 1);
    const ships = samplesAt(i);
    const vx = coast(last, X);
    const vy = coast(last, Y);
    const vz = coast(last, Z);
    const position = lengthSquared(
      sub(field(ships, PX + X), travel(last, vx, X)),
      sub(field(ships, PX + Y), travel(last, vy, Y)),
      sub(field(ships, PX + Z), travel(last, vz, Z)),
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
