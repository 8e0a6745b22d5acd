// The words of games/race/packed.ts, and the scratch space in which four segments lie side by side.
// Everything here is an address or an offset in bytes. A `lane` is the scratch space's address plus
// that of a word within a vector.
import { LANES, VECTOR_BYTES, WORD_BYTES } from '../piece';

/** In a record. */
export const SETTING = 0,
  FIRST_TICK = 1 * WORD_BYTES,
  BODY_BYTES = 2 * WORD_BYTES,
  CLAIMED_SCORE = 3 * WORD_BYTES,
  POSE = 5 * WORD_BYTES,
  BODY = 11 * WORD_BYTES;

/** In a setting. */
export const TICKS = 11 * WORD_BYTES,
  CHECKPOINT_TICKS = 12 * WORD_BYTES,
  LEAD = 13 * WORD_BYTES,
  COURSE = 14 * WORD_BYTES,
  TARGETS = 15 * WORD_BYTES,
  PASSAGES = 16 * WORD_BYTES;

/** In the scratch space: vectors with a lane for each segment. An x is followed by its y and z. */
export const POSITION = 0 * VECTOR_BYTES,
  VELOCITY = 3 * VECTOR_BYTES,
  ORIENTATION = 6 * VECTOR_BYTES,
  SPIN = 10 * VECTOR_BYTES,
  SCORE = 12 * VECTOR_BYTES,
  SCORE_TICK = 13 * VECTOR_BYTES,
  /** The same 14, as they are claimed for the end. */
  END = 14 * VECTOR_BYTES,
  /** The words of `replay`, in the order of ../limits.ts, and a spare one. */
  DYNAMICS = 28 * VECTOR_BYTES,
  TARGET = 40 * VECTOR_BYTES,
  /** A target is looked at if it is nearer than this on each axis. Zero where there is none. */
  SIGHT = 43 * VECTOR_BYTES,
  /** −1 after an illegal start, so that the first tick is bad. */
  MOST_THROTTLE = 44 * VECTOR_BYTES,
  /** A mask of the lanes in which no tick has been bad. */
  OPEN = 45 * VECTOR_BYTES,
  /** How many ticks a lane has been open for, and so its first bad one. */
  JUDGED = 46 * VECTOR_BYTES,
  CHECKSUM = 47 * VECTOR_BYTES,
  /** For a position, and then a velocity. */
  PUSH = 48 * VECTOR_BYTES,
  RECORD = 54 * VECTOR_BYTES,
  /** In each lane, a byte for each of the first four thrusters; and then a vector for the fifth. */
  THROTTLES = 55 * VECTOR_BYTES,
  /** How far its body has been read, and the address for its next change of a throttle. */
  BIT = 57 * VECTOR_BYTES,
  FILLED = 58 * VECTOR_BYTES,
  /** For each: three coordinates and a digest. A segment has at most one at every other tick. */
  CHECKPOINTS = 60 * VECTOR_BYTES;
export const CHECKPOINT_BYTES = 4 * VECTOR_BYTES;

/** For each segment in turn: a byte for each thruster's change in each tick, from the start's on. */
export const CHANGES = CHECKPOINTS + 512 * CHECKPOINT_BYTES;
export const THRUSTERS = 5;
/** Room for 1,024 ticks, in whole cache lines. */
export const CHANGES_BYTES = 5184;
export const SCRATCH_BYTES = CHANGES + LANES * CHANGES_BYTES;

export function vectorAt(scratch: usize, offset: i32): v128 {
  return v128.load(scratch + offset);
}

export function wordAt(at: usize, offset: i32): i32 {
  return load<i32>(at + offset);
}

export function settingOf(record: usize): usize {
  return record + wordAt(record, SETTING) * WORD_BYTES;
}

/** Puts the four words at `from` into a lane of four vectors. */
export function spread(into: usize, from: usize): void {
  const words = v128.load(from);
  v128.store32_lane(into, words, 0);
  v128.store32_lane(into, words, 1, VECTOR_BYTES);
  v128.store32_lane(into, words, 2, 2 * VECTOR_BYTES);
  v128.store32_lane(into, words, 3, 3 * VECTOR_BYTES);
}
