// Two spheres, over one tick. Each works out its own push from the states at the tick's start, and
// pushes are wrapping sums, so neither the order of contacts nor that of threads can matter.
import { IMMOVABLE, TOP_SPEED, type Body, type Push } from './body.js';
import {
  bitsOver,
  clamp,
  exceeds,
  FINE_BITS,
  METRE,
  mulQ15,
  root,
  scaleQ15,
  shrink,
  UNIT,
} from './fixed.js';

/** No two spheres this far apart on an axis can meet in a tick, and within it no sum wraps. */
const OUT_OF_REACH = (1 << 29) + (1 << 22);
/** Lengths are scaled to this many bits, so that their squares fit. */
const LENGTH_BITS = 13;
const BISECTIONS = 12;
/** Half of an overlap is undone in a tick, and no more than this. */
const MOST_SEPARATION = 4 * METRE;
export const MAX_CROWD = 1 << 16;

export interface Touch {
  /** How far into the tick they meet: Q15. Zero if they overlap already. */
  when: number;
  /** How deep they overlap at the tick's start. */
  depth: number;
  /** Q15, from the other's centre to one's own. */
  nx: number;
  ny: number;
  nz: number;
}

/** How far a body flies in a tick, for the purpose of contacts. */
export function stride(velocity: number): number {
  return clamp(velocity, TOP_SPEED) >> FINE_BITS;
}

function passes(apart: number, closing: number, reach: number): boolean {
  const end = apart + closing;
  return (
    exceeds(apart, OUT_OF_REACH) || Math.min(apart, end) > reach || Math.max(apart, end) < -reach
  );
}

/**
 * Whether `own` and `other` overlap at any moment of the tick, flying straight, so that no speed can
 * tunnel. It is false unless their swept boxes overlap: the boxes round each sphere at both ends of
 * its `stride`. `side` is +1 for one of the two and -1 for the other, to part spheres with one centre.
 */
export function touch(own: Body, other: Body, side: number): Touch | undefined {
  let reach = own.radius + other.radius;
  let dx = (own.px - other.px) | 0;
  let wx = stride(own.vx) - stride(other.vx);
  if (passes(dx, wx, reach)) return undefined;
  let dy = (own.py - other.py) | 0;
  let wy = stride(own.vy) - stride(other.vy);
  if (passes(dy, wy, reach)) return undefined;
  let dz = (own.pz - other.pz) | 0;
  let wz = stride(own.vz) - stride(other.vz);
  if (passes(dz, wz, reach)) return undefined;

  const shift = Math.max(0, bitsOver(reach | widest(dx, dy, dz) | widest(wx, wy, wz), LENGTH_BITS));
  reach >>= shift;
  dx = shrink(dx, shift);
  dy = shrink(dy, shift);
  dz = shrink(dz, shift);
  wx = shrink(wx, shift);
  wy = shrink(wy, shift);
  wz = shrink(wz, shift);
  const apartSquared = dx * dx + dy * dy + dz * dz;
  if (apartSquared < reach * reach) {
    const depth = (reach - root(apartSquared)) << shift;
    return touchAlong(apartSquared === 0 ? side : dx, dy, dz, 0, depth);
  }

  const approach = -(dx * wx + dy * wy + dz * wz);
  if (approach <= 0) return undefined;
  const inside = (when: number): boolean => {
    const [x, y, z] = [at(dx, wx, when), at(dy, wy, when), at(dz, wz, when)];
    return x * x + y * y + z * z < reach * reach;
  };
  let [before, after] = [0, shareOf(approach, wx * wx + wy * wy + wz * wz)];
  if (!inside(after)) return undefined;
  for (let round = 0; round < BISECTIONS; round++) {
    const middle = (before + after) >> 1;
    if (inside(middle)) after = middle;
    else before = middle;
  }
  return touchAlong(at(dx, wx, before), at(dy, wy, before), at(dz, wz, before), before, 0);
}

function at(start: number, step: number, when: number): number {
  return start + shrink(step * when, 15);
}

/** A value with the bit length of the largest component. */
export function widest(x: number, y: number, z: number): number {
  return Math.abs(x) | Math.abs(y) | Math.abs(z);
}

/** part / whole in Q15, and at most one. */
function shareOf(part: number, whole: number): number {
  if (part >= whole) return UNIT;
  const shift = Math.max(0, bitsOver(whole, 16));
  return (((part >> shift) << 15) / (whole >> shift)) | 0;
}

function touchAlong(x: number, y: number, z: number, when: number, depth: number): Touch {
  const { nx, ny, nz } = bearing(x, y, z);
  return { when, depth, nx, ny, nz };
}

/** A vector that is not zero, as a Q15 direction and a length of `size` · 2^`shift`. */
export function bearing(
  x: number,
  y: number,
  z: number,
): { nx: number; ny: number; nz: number; size: number; shift: number } {
  const shift = bitsOver(widest(x, y, z), 14);
  const [a, b, c] = [shrink(x, shift), shrink(y, shift), shrink(z, shift)];
  const size = root(a * a + b * b + c * c);
  return {
    nx: ((a << 15) / size) | 0,
    ny: ((b << 15) / size) | 0,
    nz: ((c << 15) / size) | 0,
    size,
    shift,
  };
}

/**
 * Adds what one contact does to `own`. `restitution` is Q15. `crowd` is the greater of the numbers of
 * contacts that the two have in this tick: each then counts for that share, or a pile would explode.
 *
 * Each kick is one whole vector times the other's mass, so momentum is kept exactly. The price is that
 * a closing speed counts only in multiples of `crowd` times the two masses.
 */
export function rebound(
  push: Push,
  own: Body,
  other: Body,
  { when, depth, nx, ny, nz }: Touch,
  crowd: number,
  restitution: number,
): void {
  const [share, total] = other.mass === IMMOVABLE ? [1, 1] : [other.mass, own.mass + other.mass];
  const among = Math.min(crowd, MAX_CROWD);
  const along = (mine: number, theirs: number, n: number): number =>
    scaleQ15(clamp(theirs, TOP_SPEED) - clamp(mine, TOP_SPEED), n);
  const closing = Math.max(
    0,
    along(own.vx, other.vx, nx) + along(own.vy, other.vy, ny) + along(own.vz, other.vz, nz),
  );
  const impulse = ((closing + mulQ15(closing, restitution)) / (total * among)) | 0;
  const parting =
    (mulQ15(Math.min(depth >> 1, MOST_SEPARATION), ((share << 15) / total) | 0) / among) | 0;

  const kick = (n: number): number => scaleQ15(impulse, n) * share;
  // The new velocity is flown for the whole tick, so what it gains before the touch is taken back.
  const shove = (n: number): number =>
    scaleQ15(parting, n) - shrink(scaleQ15(kick(n), when), FINE_BITS);
  push.px = (push.px + shove(nx)) | 0;
  push.py = (push.py + shove(ny)) | 0;
  push.pz = (push.pz + shove(nz)) | 0;
  push.vx = (push.vx + kick(nx)) | 0;
  push.vy = (push.vy + kick(ny)) | 0;
  push.vz = (push.vz + kick(nz)) | 0;
}
