// `verdictOn` of games/race/packed.ts. Each tick needs the one before, so a lane takes a whole segment.
import { mixed } from '../finding';
import { exceeds, shr, sub } from '../fixed';
import { quarterNorm } from '../legal';
import { DRAG, TOP_SPEED, WALL } from '../limits';
import { findPush, kicks, shoves } from '../neighbours';
import { LANES, openSettings, settingsFrom, VECTOR_BYTES, WORD_BYTES } from '../piece';
import { anyNegative, xOf, yOf, zOf } from '../vector';
import { aim, changeThrottles, dynamic, flyTick } from './fly';
import {
  CHECKPOINT_BYTES,
  CHECKPOINT_TICKS,
  CHECKPOINTS,
  CHECKSUM,
  END,
  FIRST_TICK,
  JUDGED,
  MOST_THROTTLE,
  OPEN,
  ORIENTATION,
  PASSAGES,
  POSITION,
  PUSH,
  RECORD,
  SCORE,
  settingOf,
  THROTTLES,
  TICKS,
  vectorAt,
  VELOCITY,
  wordAt,
} from './memory';
import { addUp, COARSE_BITS, DIGEST_BITS, unpackControls, unpackHead, unpackTail } from './unpack';

/** In a chunk, as backends/record-chunk.ts writes it. */
const STAMP = 0,
  COUNT = WORD_BYTES,
  ORIGIN = 2 * WORD_BYTES,
  STARTS = 4 * WORD_BYTES;
const REPORT_BYTES = 2 * WORD_BYTES;

/** Among a setting's words. */
const VICINITY = PASSAGES / WORD_BYTES,
  BOX_LOW = 21,
  BOX_HIGH = 24,
  FIRST_PASSAGE = 27;

const CLEAN = -1,
  STRAYED = -2;

function recordOf(chunk: usize, index: i32): usize {
  return chunk + (wordAt(chunk, ORIGIN) + wordAt(chunk, STARTS + index * WORD_BYTES)) * WORD_BYTES;
}

function illegalStart(scratch: usize): v128 {
  const q = scratch + ORIENTATION;
  const norm = quarterNorm(v128.load(q), v128.load(q, 16), v128.load(q, 32), v128.load(q, 48));
  let illegal = exceeds(sub(norm, i32x4.splat(1 << 28)), i32x4.splat(1 << 21));
  for (let axis = scratch; axis < scratch + VELOCITY; axis += VECTOR_BYTES) {
    illegal = v128.or(illegal, exceeds(vectorAt(axis, POSITION), dynamic(axis, WALL)));
    illegal = v128.or(illegal, exceeds(vectorAt(axis, VELOCITY), dynamic(scratch, TOP_SPEED)));
  }
  return illegal;
}

/** Not zero in a lane that is not at its checkpoint. */
function missed(scratch: usize, checkpoint: usize): v128 {
  let digest = i32x4.splat(0);
  for (let at = scratch; at < scratch + SCORE; at += VECTOR_BYTES)
    digest = mixed(digest, v128.load(at));
  let apart = v128.xor(
    i32x4.shr_u(digest, 32 - DIGEST_BITS),
    vectorAt(checkpoint, 3 * VECTOR_BYTES),
  );
  for (let axis = 0; axis < VELOCITY; axis += VECTOR_BYTES) {
    const coarse = shr(vectorAt(scratch, POSITION + axis), COARSE_BITS);
    apart = v128.or(apart, v128.xor(coarse, vectorAt(checkpoint, axis)));
  }
  return apart;
}

function missedEnd(scratch: usize): v128 {
  let apart = i32x4.splat(0);
  for (let at = scratch; at < scratch + END; at += VECTOR_BYTES)
    apart = v128.or(apart, v128.xor(v128.load(at), vectorAt(at, END)));
  return apart;
}

function axesAt(at: usize): v128 {
  return i32x4(load<i32>(at), load<i32>(at, VECTOR_BYTES), load<i32>(at, 2 * VECTOR_BYTES), 0);
}

function storeAxes(at: usize, axes: v128): void {
  store<i32>(at, xOf(axes));
  store<i32>(at, yOf(axes), VECTOR_BYTES);
  store<i32>(at, zOf(axes), 2 * VECTOR_BYTES);
}

/** Each ship has bodies of its own, so here a vector holds one ship's three axes. */
function findPushes(scratch: usize, i: i32): void {
  for (let open = i32x4.bitmask(vectorAt(scratch, OPEN)); open != 0; open &= open - 1) {
    const lane = scratch + ctz(open) * WORD_BYTES;
    const record = wordAt(lane, RECORD);
    openSettings(settingOf(record));
    const position = axesAt(lane + POSITION);
    const below = i32x4.lt_s(position, settingsFrom(BOX_LOW));
    if (anyNegative(v128.or(below, i32x4.gt_s(position, settingsFrom(BOX_HIGH))))) {
      store<i32>(lane + OPEN, 0);
      store<i32>(lane + JUDGED, STRAYED);
      continue;
    }
    const tick = wordAt(record, FIRST_TICK) + i - 1;
    findPush(position, axesAt(lane + VELOCITY), tick, VICINITY, FIRST_PASSAGE);
    storeAxes(lane + PUSH + POSITION, shoves);
    storeAxes(lane + PUSH + VELOCITY, kicks);
  }
}

/** `setting` is that of any lane. */
function flyAll(scratch: usize, setting: usize): void {
  const ticks = wordAt(setting, TICKS);
  const every = wordAt(setting, CHECKPOINT_TICKS);
  const pushed = wordAt(setting, PASSAGES) >= 0;
  const drags = v128.any_true(v128.and(dynamic(scratch, DRAG), vectorAt(scratch, OPEN)));
  let checkpoint = scratch + CHECKPOINTS;
  for (
    let i = 1;
    i <= ticks && v128.any_true(vectorAt(scratch, OPEN));
    checkpoint += CHECKPOINT_BYTES
  ) {
    const end = min(i + every, ticks + 1);
    if (pushed) {
      for (; i < end; i++) {
        findPushes(scratch, i);
        flyTick(scratch, i, true, true);
      }
    } else if (drags) for (; i < end; i++) flyTick(scratch, i, true, false);
    else for (; i < end; i++) flyTick(scratch, i, false, false);
    const apart = i > ticks ? missedEnd(scratch) : missed(scratch, checkpoint);
    v128.store(scratch + OPEN, v128.and(vectorAt(scratch, OPEN), i32x4.eq(apart, i32x4.splat(0))));
  }
}

function inStep(a: usize, b: usize): bool {
  return (
    wordAt(a, TICKS) == wordAt(b, TICKS) &&
    wordAt(a, CHECKPOINT_TICKS) == wordAt(b, CHECKPOINT_TICKS) &&
    wordAt(a, PASSAGES) < 0 == wordAt(b, PASSAGES) < 0
  );
}

/** Judges as many records from `first` on as can share a vector, and returns how many that is. */
export function replayGroup(
  chunk: usize,
  reports: usize,
  first: i32,
  end: i32,
  scratch: usize,
): i32 {
  const setting = settingOf(recordOf(chunk, first));
  const ticks = wordAt(setting, TICKS);
  const every = wordAt(setting, CHECKPOINT_TICKS);
  const checkpoints = (ticks - 1) / every;
  const zero = i32x4.splat(0);
  v128.store(scratch + OPEN, zero);
  let lanes = 0;
  for (; lanes < min(LANES, end - first); lanes++) {
    const record = recordOf(chunk, first + lanes);
    if (!inStep(setting, settingOf(record))) break;
    unpackHead(scratch, lanes, record);
  }
  unpackControls(scratch, lanes, ticks);
  for (let i = 0; i < lanes; i++) {
    unpackTail(scratch, i, ticks, checkpoints);
    aim(scratch + i * WORD_BYTES);
  }
  addUp(scratch, checkpoints, every);
  v128.store(scratch + THROTTLES, zero);
  v128.store(scratch + THROTTLES + VECTOR_BYTES, zero);
  changeThrottles(scratch, 0);
  v128.store(scratch + MOST_THROTTLE, v128.or(illegalStart(scratch), i32x4.splat(32)));
  // A malformed lane is never open, so these stay as its verdict.
  v128.store(scratch + JUDGED, zero);
  v128.store(scratch + CHECKSUM, zero);
  flyAll(scratch, setting);

  for (let i = 0; i < lanes; i++) {
    const lane = scratch + i * WORD_BYTES;
    const report = reports + (first + i) * REPORT_BYTES;
    store<i32>(report, wordAt(lane, OPEN) != 0 ? CLEAN : wordAt(lane, JUDGED));
    store<i32>(report, wordAt(lane, CHECKSUM), WORD_BYTES);
  }
  const next = first + lanes;
  if (next == wordAt(chunk, COUNT)) store<i32>(reports + next * REPORT_BYTES, wordAt(chunk, STAMP));
  return lanes;
}
