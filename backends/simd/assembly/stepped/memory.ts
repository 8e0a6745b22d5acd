// The words of games/race/packed.ts, and the scratch space in which four segments lie side by side.
// Everything here is an address or an offset in bytes.
import { VECTOR_BYTES, WORD_BYTES } from '../piece';

/** In a record. */
export const SETTING = 0,
  FIRST_TICK = 1 * WORD_BYTES,
  BODY_BYTES = 2 * WORD_BYTES,
  CLAIMED_SCORE = 3 * WORD_BYTES,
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
  /** The words of `replay`, in the order of ../limits.ts. */
  DYNAMICS = 28 * VECTOR_BYTES,
  TARGET = 39 * VECTOR_BYTES,
  /** A target is looked at if it is nearer than this on each axis. Zero where there is none. */
  SIGHT = 42 * VECTOR_BYTES,
  /** −1 after an illegal start, so that the first tick is bad. */
  MOST_THROTTLE = 43 * VECTOR_BYTES,
  /** A mask of the lanes in which no tick has been bad. */
  OPEN = 44 * VECTOR_BYTES,
  /** How many ticks a lane has been open for, and so its first bad one. */
  JUDGED = 45 * VECTOR_BYTES,
  CHECKSUM = 46 * VECTOR_BYTES,
  /** For a position, and then a velocity. */
  PUSH = 47 * VECTOR_BYTES,
  RECORD = 53 * VECTOR_BYTES,
  /** How far its body has been read. */
  BIT = 54 * VECTOR_BYTES,
  /** In each lane, a byte for each of the first four thrusters; and then a vector for the fifth. */
  THROTTLES = 55 * VECTOR_BYTES,
  /** For each tick, from the start's: the change in each of those two. */
  CHANGES = 57 * VECTOR_BYTES,
  /** For each: three coordinates and a digest. */
  CHECKPOINTS = CHANGES + 1025 * 2 * VECTOR_BYTES;

export const CHANGE_BYTES = 2 * VECTOR_BYTES;
export const CHECKPOINT_BYTES = 4 * VECTOR_BYTES;
/** A segment has at most 1,024 ticks, and a checkpoint at every other. It is whole cache lines. */
export const SCRATCH_BYTES = (CHECKPOINTS + 512 * CHECKPOINT_BYTES + 63) & ~63;

/** A vector of the scratch space, or with `lane` for `scratch`, one word of it. */
export function vectorAt(scratch: usize, offset: i32): v128 {
  return v128.load(scratch + offset);
}

export function wordAt(at: usize, offset: i32): i32 {
  return load<i32>(at + offset);
}

export function settingOf(record: usize): usize {
  return record + wordAt(record, SETTING) * WORD_BYTES;
}
