// The body of a segment of the race, as bits. It has no counts or tags: its Layout follows from the
// charter. Its end's position and velocity are the header's pose, and are not repeated.
//
//   every segment  its start, its score then, the rest of its end, and a lead-in where one is read
//   stepped        each tick's controls, and the checkpoints
//   sampled        the carried fields of each tick before the last, and the declared pushes
import type { Bytes } from '../../protocol/crypto.js';
import { BitReader, BitWriter } from './bits.js';
import { checkpointOf, COARSE_BITS, DIGEST_BITS, type Checkpoint } from './checkpoint.js';
import type { Pose, Score } from './claim.js';
import { noPush, PUSH_FIELDS, type Push } from './physics/body.js';
import { FINE_BITS } from './physics/fixed.js';
import { blankShip, THROTTLE_BITS, type Field, type Ship } from './physics/ship.js';
import { POSITION, VELOCITY } from './samples.js';

/** What one mover's segment for one epoch holds. */
export interface Layout {
  ticks: number;
  /** How many samples come before its first tick. The last of them is its start. */
  lead: number;
  /** Whether there are surroundings, and so pushes. */
  pushed: boolean;
  /** Set if it is stepped: the ticks from one checkpoint to the next. */
  checkpointTicks?: number;
  /** The fields that it gives for each tick, in the order of FIELDS. Positions are always among them. */
  fields: readonly Field[];
}

export interface Body {
  /** The samples before its first tick. The last is whole; the rest have a position and a push. */
  leadIn: Ship[];
  scoreBefore: Score;
  end: Ship;
}

export interface SteppedBody extends Body {
  controls: number[];
  checkpoints: Checkpoint[];
}

export interface SampledBody extends Body {
  /** One for each tick. Fields that are not carried are zero. */
  samples: Ship[];
}

const ATTITUDE: readonly (readonly Field[])[] = [
  ['qw', 'qx', 'qy', 'qz'],
  ['pitchSpin', 'yawSpin'],
];
/** The last throttle takes the two spare bits too, so that any controls can be written. */
const THROTTLE_MASKS = [63, 63, 63, 63, 255];

/** `samples` starts with the lead-in. */
export function encodeBody(layout: Layout, samples: readonly Ship[], scoreBefore: Score): Bytes {
  const bits = new BitWriter();
  const [leadIn, flown] = [samples.slice(0, layout.lead), samples.slice(layout.lead)];
  const [start, end] = [leadIn.at(-1)!, flown.at(-1)!];
  for (const group of [POSITION, VELOCITY, ...ATTITUDE]) bits.list(group.map((one) => start[one]));
  writeControls(bits, 0, [start.controls]);
  bits.list([scoreBefore.score, scoreBefore.scoreTick]);
  for (const group of ATTITUDE) bits.list(group.map((one) => (end[one] - start[one]) | 0));
  writePositions(bits, start, -1, leadIn.slice(0, -1).reverse());
  if (layout.pushed) writePushes(bits, leadIn.slice(1));

  const { checkpointTicks, fields } = layout;
  const controlled = checkpointTicks || fields.includes('controls') ? flown : [end];
  const controls = controlled.map((ship) => ship.controls);
  writeControls(bits, start.controls, controls);
  const between = flown.slice(0, -1);
  if (checkpointTicks) writeCheckpoints(bits, start, checkpointTicks, between);
  else {
    writeSamples(bits, start, fields, between);
    if (layout.pushed) writePushes(bits, flown);
  }
  return bits.finish();
}

/** Undefined unless `bytes` fit the layout exactly. What it allocates depends on the layout alone. */
export function decodeBody(
  layout: Layout,
  bytes: Bytes,
  pose: Pose,
): SteppedBody | SampledBody | undefined {
  const bits = new BitReader(bytes);
  const { ticks, lead, checkpointTicks, fields } = layout;
  const start = readStart(bits);
  const [score, scoreTick] = bits.list(2);
  const end = readEnd(bits, start, pose);
  const leadIn =
    lead > 1 ? [...readPositions(bits, start, -1, lead - 1).reverse(), start] : [start];
  if (layout.pushed) readPushes(bits, leadIn.slice(1));

  const everyTick = checkpointTicks !== undefined || fields.includes('controls');
  const controls = readControls(bits, start.controls, everyTick ? ticks : 1);
  end.controls = controls[controls.length - 1];
  const scoreBefore = { score, scoreTick };
  if (checkpointTicks) {
    const checkpoints = readCheckpoints(bits, start, checkpointTicks, ticks - 1);
    return bits.complete ? { leadIn, scoreBefore, end, controls, checkpoints } : undefined;
  }
  const samples = [...readSamples(bits, start, fields, ticks - 1), carried(end, fields)];
  if (everyTick) samples.forEach((ship, i) => (ship.controls = controls[i]));
  if (layout.pushed) readPushes(bits, samples);
  return bits.complete ? { leadIn, scoreBefore, end, samples } : undefined;
}

/** Spelled out, as a loop over names is several times slower. */
function readStart(bits: BitReader): Ship {
  const [px, py, pz] = bits.list(3);
  const [vx, vy, vz] = bits.list(3);
  const [qw, qx, qy, qz] = bits.list(4);
  const [pitchSpin, yawSpin] = bits.list(2);
  const controls = nextControls(bits, 0);
  return { px, py, pz, vx, vy, vz, qw, qx, qy, qz, pitchSpin, yawSpin, controls };
}

/** Its controls come later. */
function readEnd(bits: BitReader, start: Ship, { px, py, pz, vx, vy, vz }: Pose): Ship {
  const [w, x, y, z] = bits.list(4);
  const [pitch, yaw] = bits.list(2);
  // prettier-ignore
  return {
    px, py, pz, vx, vy, vz,
    qw: (start.qw + w) | 0, qx: (start.qx + x) | 0, qy: (start.qy + y) | 0, qz: (start.qz + z) | 0,
    pitchSpin: (start.pitchSpin + pitch) | 0, yawSpin: (start.yawSpin + yaw) | 0,
    controls: 0,
  };
}

/** `ship`, with every other field zero. */
export function carried(ship: Ship, fields: readonly Field[]): Ship {
  const kept = blankShip();
  for (const field of fields) kept[field] = ship[field];
  return kept;
}

/** Each throttle as its change since the tick before, which is mostly none. */
export function writeControls(bits: BitWriter, last: number, all: readonly number[]): void {
  for (const controls of all) {
    for (let thruster = 0; thruster < THROTTLE_MASKS.length; thruster++) {
      const mask = THROTTLE_MASKS[thruster];
      const shift = thruster * THROTTLE_BITS;
      bits.small(((controls >> shift) & mask) - ((last >> shift) & mask));
    }
    last = controls;
  }
}

export function readControls(bits: BitReader, last: number, count: number): number[] {
  const all = new Array<number>(count);
  for (let i = 0; i < count; i++) all[i] = last = nextControls(bits, last);
  return all;
}

function nextControls(bits: BitReader, last: number): number {
  let controls = 0;
  for (let thruster = 0; thruster < THROTTLE_MASKS.length; thruster++) {
    const shift = thruster * THROTTLE_BITS;
    controls |= (((last >> shift) + bits.small()) & THROTTLE_MASKS[thruster]) << shift;
  }
  return controls;
}

/** A smooth series, as its second differences. It goes on from `last`, whose step was `step`. */
function writeSeries(bits: BitWriter, last: number, step: number, values: readonly number[]): void {
  const bends = values.map((value) => {
    const bend = (value - last - step) | 0;
    [last, step] = [value, (step + bend) | 0];
    return bend;
  });
  bits.list(bends);
}

function readSeries(bits: BitReader, last: number, step: number, count: number): number[] {
  return bits.list(count).map((bend) => {
    step = (step + bend) | 0;
    return (last = (last + step) | 0);
  });
}

/** How far `start` would coast on an axis in `ticks`. */
function coasting(start: Ship, axis: number, ticks: number): number {
  return Math.imul(start[VELOCITY[axis]] >> FINE_BITS, ticks);
}

/** `ships` lead away from `start`: forwards in time if `way` is 1, and backwards if it is −1. */
function writePositions(bits: BitWriter, start: Ship, way: number, ships: readonly Ship[]): void {
  POSITION.forEach((field, axis) => {
    const values = ships.map((ship) => ship[field]);
    writeSeries(bits, start[field], coasting(start, axis, way), values);
  });
}

function readPositions(bits: BitReader, start: Ship, way: number, count: number): Ship[] {
  const ships = Array.from({ length: count }, blankShip);
  POSITION.forEach((field, axis) => {
    const values = readSeries(bits, start[field], coasting(start, axis, way), count);
    ships.forEach((ship, i) => (ship[field] = values[i]));
  });
  return ships;
}

/** The velocity that the step to `ships[i]` suggests. A track's is exactly that. */
function implied(start: Ship, ships: readonly Ship[], i: number, axis: number): number {
  const field = POSITION[axis];
  return (ships[i][field] - (i > 0 ? ships[i - 1] : start)[field]) << FINE_BITS;
}

function writeSamples(
  bits: BitWriter,
  start: Ship,
  fields: readonly Field[],
  ships: readonly Ship[],
): void {
  writePositions(bits, start, 1, ships);
  for (const field of otherFields(fields)) {
    const axis = VELOCITY.indexOf(field);
    const values = ships.map((ship) => ship[field]);
    if (axis < 0) writeSeries(bits, start[field], 0, values);
    else bits.list(values.map((value, i) => (value - implied(start, ships, i, axis)) | 0));
  }
}

function readSamples(
  bits: BitReader,
  start: Ship,
  fields: readonly Field[],
  count: number,
): Ship[] {
  const ships = readPositions(bits, start, 1, count);
  for (const field of otherFields(fields)) {
    const axis = VELOCITY.indexOf(field);
    const values =
      axis < 0
        ? readSeries(bits, start[field], 0, count)
        : bits.list(count).map((excess, i) => (excess + implied(start, ships, i, axis)) | 0);
    ships.forEach((ship, i) => (ship[field] = values[i]));
  }
  return ships;
}

/** Positions and controls are packed in ways of their own. */
function otherFields(fields: readonly Field[]): Field[] {
  return fields.filter((field) => field !== 'controls' && !POSITION.includes(field));
}

function writeCheckpoints(
  bits: BitWriter,
  start: Ship,
  every: number,
  ships: readonly Ship[],
): void {
  const checkpoints = ships.filter((_, i) => (i + 1) % every === 0).map(checkpointOf);
  POSITION.forEach((field, axis) => {
    const values = checkpoints.map(({ coarse }) => coarse[axis]);
    const step = coasting(start, axis, every) >> COARSE_BITS;
    writeSeries(bits, start[field] >> COARSE_BITS, step, values);
  });
  for (const { digest } of checkpoints) bits.write(digest, DIGEST_BITS);
}

function readCheckpoints(bits: BitReader, start: Ship, every: number, ticks: number): Checkpoint[] {
  const [x, y, z] = POSITION.map((field, axis) => {
    const step = coasting(start, axis, every) >> COARSE_BITS;
    return readSeries(bits, start[field] >> COARSE_BITS, step, Math.floor(ticks / every));
  });
  return x.map((_, i) => ({ coarse: [x[i], y[i], z[i]], digest: bits.read(DIGEST_BITS) }));
}

/** A bit for each tick says whether its push is new: contacts are rare, and a well's pull is smooth. */
function writePushes(bits: BitWriter, ships: readonly Ship[]): void {
  let last = noPush();
  for (const { push = noPush() } of ships) {
    const changes = PUSH_FIELDS.map((field) => (push[field] - last[field]) | 0);
    const changed = changes.some((change) => change !== 0);
    bits.write(Number(changed), 1);
    if (changed) for (const half of [changes.slice(0, 3), changes.slice(3)]) bits.list(half);
    last = push;
  }
}

function readPushes(bits: BitReader, ships: readonly Ship[]): void {
  let last = noPush();
  for (const ship of ships) {
    const push: Push = { ...last };
    const changes = bits.read(1) ? [...bits.list(3), ...bits.list(3)] : [];
    changes.forEach((change, i) => (push[PUSH_FIELDS[i]] = (last[PUSH_FIELDS[i]] + change) | 0));
    ship.push = last = push;
  }
}
