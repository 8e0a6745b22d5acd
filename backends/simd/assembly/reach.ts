// kernels/reach.ts.
import { mix, noteBad, notePeak } from './finding';
import { add, or3, sub, xor3 } from './fixed';
import { illegal, quarterNorm } from './legal';
import { from, inPiece, LANES, limit, samplesAt, setting, to } from './piece';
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

export function judgeReach(): void {
  for (let i = from; i < to; i += LANES) {
    const before = samplesAt(i - 1);
    const ships = samplesAt(i);
    const vx = coast(before, X);
    const vy = coast(before, Y);
    const vz = coast(before, Z);
    const position = lengthSquared(
      sub(field(ships, PX + X), travel(before, vx, X)),
      sub(field(ships, PX + Y), travel(before, vy, Y)),
      sub(field(ships, PX + Z), travel(before, vz, Z)),
      setting(POSITION_SHIFT),
    );
    const velocity = lengthSquared(
      sub(arrival(ships, X), vx),
      sub(arrival(ships, Y), vy),
      sub(arrival(ships, Z), vz),
      setting(VELOCITY_SHIFT),
    );
    const turn = quarterNorm(
      sub(field(ships, QW), field(before, QW)),
      sub(field(ships, QX), field(before, QX)),
      sub(field(ships, QY), field(before, QY)),
      sub(field(ships, QZ), field(before, QZ)),
    );
    const strayed = or3(
      i32x4.gt_s(position, limit(POSITION_LIMIT)),
      i32x4.gt_s(velocity, limit(VELOCITY_LIMIT)),
      i32x4.gt_s(turn, limit(TURN_LIMIT)),
    );
    const live = inPiece(i);
    notePeak(0, position, live);
    notePeak(1, velocity, live);
    notePeak(2, turn, live);
    mix(xor3(position, velocity, turn), i, live);
    noteBad(v128.or(strayed, illegal(ships)), i);
  }
}
