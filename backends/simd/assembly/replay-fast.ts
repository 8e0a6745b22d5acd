// The fast path of `replay`, for samples that are each exactly one step in open space, which is
// nearly all of them. With it, `simd` runs `replay` 1.7 times as fast (docs/performance.md has the
// measurement). Such samples have no error, so only the checksum is left to compute.
import { mixed, noteMixed } from './finding';
import { add, FINE_BITS, mulQ15, roundShift, shr, square, sub, widest } from './fixed';
import { dot, highPairs, lowPairs } from './halves';
import { nearWalls } from './legal';
import { DRAG, GRAVITY, TOP_SPEED, TOP_SPIN } from './limits';
import { indices, LANES, limit, samplesAt, setting, VECTOR_BYTES, WORD_BYTES } from './piece';
import { CONTROLS, field, forbiddenBits, PITCH_SPIN, PX, QW, QX, QY, QZ, VX } from './ship';
import { X, Y, YAW_SPIN, Z } from './ship';
import { coast, evidence, excessOf, normalised, pitchSpin, thrustOf, yawSpin } from './step';

/** Up to this, a half angle fits in 16 bits, and the norm after a turn cannot wrap round to one. */
const MOST_SPIN = 1 << 22;
/** From within 1/16 of unit length, a Newton step lands well inside what `illegal` allows. */
const EXCESS_BITS = 11;

/** Judges `from` up to `end`, a whole number of vectors. If it returns false, it has noted nothing. */
export function tryFastReplay(from: i32, end: i32): bool {
  if (<u32>setting(TOP_SPIN) > <u32>MOST_SPIN || nearWalls(from, end)) return false;
  return setting(DRAG) == 0 ? fastLoop(from, end, false) : fastLoop(from, end, true);
}

// V8 loads early and computes late, which spills registers. Each early return makes it finish a
// part first.
function fastLoop(from: i32, end: i32, drags: bool): bool {
  let speed = i32x4.splat(0);
  let sum = speed;
  let index = indices(from);
  const stop = samplesAt(end - 1);
  for (let ships = samplesAt(from - 1); ships < stop; ships += VECTOR_BYTES) {
    const controls = field(ships + WORD_BYTES, CONTROLS);
    const pitch = pitchSpin(ships, controls);
    const yaw = yawSpin(ships, controls);
    const spins = v128.or(differs(ships, PITCH_SPIN, pitch), differs(ships, YAW_SPIN, yaw));
    if (v128.any_true(v128.or(spins, forbiddenBits(controls)))) return false;

    const qw = field(ships, QW);
    const qx = field(ships, QX);
    const qy = field(ships, QY);
    const qz = field(ships, QZ);
    const wy = i16x8.narrow_i32x4_s(qw, qy);
    const xz = i16x8.narrow_i32x4_s(qx, qz);
    const wx = lowPairs(wy, xz);
    const yz = highPairs(wy, xz);
    const zy = highPairs(xz, wy);
    const angles = pair(roundShift(pitch, 8), roundShift(yaw, 8));
    const mirrored = negateFirst(angles);
    const w = sub(qw, roundShift(dot(yz, angles), 16));
    const x = add(qx, roundShift(dot(zy, mirrored), 16));
    const y = add(qy, shr(sub(i32x4.splat(1 << 15), dot(wx, mirrored)), 16));
    const z = add(qz, roundShift(dot(lowPairs(xz, wy), angles), 16));
    const norm = add(add(square(w), square(x)), add(square(y), square(z)));
    const excess = excessOf(norm);
    const tooWide = saturated(i16x8.max_u(i16x8.abs(wy), i16x8.abs(xz)));
    const tooLong = shr(add(excess, i32x4.splat(1 << EXCESS_BITS)), EXCESS_BITS + 1);
    if (v128.any_true(v128.or(tooWide, tooLong))) return false;

    const turned = v128.or(
      v128.or(differs(ships, QW, normalised(w, excess)), differs(ships, QX, normalised(x, excess))),
      v128.or(differs(ships, QY, normalised(y, excess)), differs(ships, QZ, normalised(z, excess))),
    );
    if (v128.any_true(turned)) return false;

    const noseX = shr(sub(dot(wx, wx), dot(yz, yz)), 15);
    const noseY = shr(dot(wx, zy), 14);
    const noseZ = shr(dot(wx, negateFirst(yz)), 14);
    const thrust = thrustOf(controls);
    const vx = add(coasted(ships, X, drags), mulQ15(thrust, noseX));
    if (v128.any_true(strays(ships, X, vx))) return false;
    const vy = add(coasted(ships, Y, drags), mulQ15(thrust, noseY));
    if (v128.any_true(strays(ships, Y, vy))) return false;
    const vz = add(coasted(ships, Z, drags), mulQ15(thrust, noseZ));
    if (v128.any_true(strays(ships, Z, vz))) return false;

    speed = widest(widest(widest(speed, vx), vy), vz);
    sum = add(sum, mixed(v128.xor(evidence(noseX, noseY, noseZ), norm), index));
    index = add(index, i32x4.splat(LANES));
  }
  if (v128.any_true(i32x4.gt_u(speed, limit(TOP_SPEED)))) return false;
  noteMixed(sum);
  return true;
}

/** Zero where the next sample's field is `due`. */
function differs(ships: usize, plane: i32, due: v128): v128 {
  return v128.xor(field(ships + WORD_BYTES, plane), due);
}

function coasted(ships: usize, axis: i32, drags: bool): v128 {
  return drags
    ? coast(field(ships, VX + axis), axis)
    : add(field(ships, VX + axis), limit(GRAVITY + axis));
}

function strays(ships: usize, axis: i32, velocity: v128): v128 {
  const position = add(field(ships, PX + axis), roundShift(velocity, FINE_BITS));
  return v128.or(differs(ships, PX + axis, position), differs(ships, VX + axis, velocity));
}

function pair(first: v128, second: v128): v128 {
  return i16x8.shuffle(first, i32x4.shl(second, 16), 0, 9, 2, 11, 4, 13, 6, 15);
}

/** Not zero where a magnitude may have saturated as it was narrowed to 16 bits. */
function saturated(magnitudes: v128): v128 {
  return i16x8.sub_sat_u(magnitudes, i16x8.splat(0x7ffe));
}

function negateFirst(pairs: v128): v128 {
  return i16x8.mul(pairs, i16x8(-1, 1, -1, 1, -1, 1, -1, 1));
}
