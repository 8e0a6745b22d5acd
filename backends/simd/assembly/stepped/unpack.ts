// `decodeBody` of games/race/segment.ts, into a lane of the scratch space.
import { FINE_BITS } from '../fixed';
import { VECTOR_BYTES, WORD_BYTES } from '../piece';
import * as bits from './bits';
import {
  BIT,
  BODY,
  BODY_BYTES,
  CHANGES,
  CHANGES_BYTES,
  CHECKPOINT_BYTES,
  CHECKPOINTS,
  CLAIMED_SCORE,
  DYNAMICS,
  END,
  FILLED,
  FIRST_TICK,
  LEAD,
  OPEN,
  ORIENTATION,
  PASSAGES,
  POSE,
  POSITION,
  RECORD,
  SCORE,
  SCORE_TICK,
  settingOf,
  SPIN,
  spread,
  THRUSTERS,
  VELOCITY,
  wordAt,
} from './memory';

export const COARSE_BITS = 10;
export const DIGEST_BITS = 16;

/** A replay needs none of it. */
function skipLeadIn(ships: i32, pushed: bool, end: i32): void {
  for (let axis = 0; axis < 3; axis++) bits.skipList(ships);
  for (let i = 0; pushed && i < ships && bits.bit <= end; i++)
    for (let halves = 2 * bits.read(1); halves > 0; halves--) bits.skipList(3);
}

function resumeBits(lane: usize): void {
  bits.openBits(<usize>wordAt(lane, RECORD) + BODY, wordAt(lane, BIT));
}

/** A lane that is malformed is closed before its first tick. */
function leaveBits(lane: usize): void {
  store<i32>(lane + BIT, bits.bit);
  if (bits.malformed) store<i32>(lane + OPEN, 0);
}

/** All that comes before the controls of its ticks. */
export function unpackHead(scratch: usize, index: i32, record: usize): void {
  const lane = scratch + index * WORD_BYTES;
  const changes = scratch + CHANGES + index * CHANGES_BYTES;
  store<i32>(lane + RECORD, <i32>record);
  store<i32>(lane + OPEN, -1);
  store<i32>(lane + FILLED, <i32>changes + THRUSTERS);
  const setting = settingOf(record);
  spread(lane + DYNAMICS, setting);
  spread(lane + DYNAMICS + 4 * VECTOR_BYTES, setting + 4 * WORD_BYTES);
  spread(lane + DYNAMICS + 8 * VECTOR_BYTES, setting + 8 * WORD_BYTES);
  spread(lane + END, record + POSE);
  spread(lane + END + 2 * VECTOR_BYTES, record + POSE + 2 * WORD_BYTES);
  store<i32>(lane + END + SCORE, wordAt(record, CLAIMED_SCORE));
  store<i32>(lane + END + SCORE_TICK, wordAt(record, CLAIMED_SCORE + WORD_BYTES));

  bits.openBits(record + BODY, 0);
  bits.readList(lane + POSITION, 3, VECTOR_BYTES);
  bits.readList(lane + VELOCITY, 3, VECTOR_BYTES);
  bits.readList(lane + ORIENTATION, 4, VECTOR_BYTES);
  bits.readList(lane + SPIN, 2, VECTOR_BYTES);
  for (let i = 0; i < THRUSTERS; i++) store<u8>(changes + i, bits.readSmall());
  bits.readList(lane + SCORE, 2, VECTOR_BYTES);
  store<i32>(lane + SCORE, bits.unzigzag(wordAt(lane, SCORE)));
  store<i32>(lane + SCORE_TICK, bits.unzigzag(wordAt(lane, SCORE_TICK)));
  bits.readList(lane + END + ORIENTATION, 4, VECTOR_BYTES);
  bits.readList(lane + END + SPIN, 2, VECTOR_BYTES);
  const earlier = wordAt(setting, LEAD) - 1;
  if (earlier > 0)
    skipLeadIn(earlier, wordAt(setting, PASSAGES) >= 0, 8 * wordAt(record, BODY_BYTES));
  leaveBits(lane);
}

function changesEnd(scratch: usize, index: i32, ticks: i32): usize {
  return scratch + CHANGES + index * CHANGES_BYTES + THRUSTERS * (1 + ticks);
}

/** Each code's place depends on the one before, so the lanes take turns, and their waits overlap. */
export function unpackControls(scratch: usize, lanes: i32, ticks: i32): void {
  for (let busy = true; busy;) {
    busy = false;
    for (let index = 0; index < lanes; index++) {
      const lane = scratch + index * WORD_BYTES;
      const filled = <usize>wordAt(lane, FILLED);
      if (filled >= changesEnd(scratch, index, ticks)) continue;
      busy = true;
      resumeBits(lane);
      store<i32>(lane + FILLED, <i32>bits.readSmalls(filled));
      leaveBits(lane);
    }
  }
}

/** Its `count` checkpoints, and whether the body ends there. */
export function unpackTail(scratch: usize, index: i32, ticks: i32, count: i32): void {
  const lane = scratch + index * WORD_BYTES;
  const record = <usize>wordAt(lane, RECORD);
  resumeBits(lane);
  bits.unreadSmalls(changesEnd(scratch, index, ticks), wordAt(lane, FILLED));
  bits.readList(lane + CHECKPOINTS, count, CHECKPOINT_BYTES);
  bits.readList(lane + CHECKPOINTS + VECTOR_BYTES, count, CHECKPOINT_BYTES);
  bits.readList(lane + CHECKPOINTS + 2 * VECTOR_BYTES, count, CHECKPOINT_BYTES);
  for (let i = 0; i < count; i++)
    store<i32>(
      lane + CHECKPOINTS + i * CHECKPOINT_BYTES + 3 * VECTOR_BYTES,
      bits.read(DIGEST_BITS),
    );
  const left = 8 * wordAt(record, BODY_BYTES) - bits.bit;
  const scoreTick = wordAt(lane, SCORE_TICK);
  const possible =
    scoreTick >= 0 &&
    <u32>wordAt(lane, SCORE) <= <u32>scoreTick &&
    scoreTick < wordAt(record, FIRST_TICK);
  if (bits.malformed || <u32>left >= 8 || bits.read(left) != 0 || !possible)
    store<i32>(lane + OPEN, 0);
}

/** Turns the codes and differences that were read into values, in all lanes at once. */
export function addUp(scratch: usize, count: i32, every: i32): void {
  for (let at = scratch; at < scratch + SCORE; at += VECTOR_BYTES)
    v128.store(at, bits.unzigzagAt(at));
  for (let at = scratch + ORIENTATION; at < scratch + SCORE; at += VECTOR_BYTES)
    v128.store(at + END, i32x4.add(v128.load(at), bits.unzigzagAt(at + END)));
  for (let axis = scratch; axis < scratch + VELOCITY; axis += VECTOR_BYTES) {
    const coasting = i32x4.mul(
      i32x4.shr_s(v128.load(axis + VELOCITY), FINE_BITS),
      i32x4.splat(every),
    );
    let step = i32x4.shr_s(coasting, COARSE_BITS);
    let place = i32x4.shr_s(v128.load(axis + POSITION), COARSE_BITS);
    for (let i = 0, at = axis + CHECKPOINTS; i < count; i++, at += CHECKPOINT_BYTES) {
      step = i32x4.add(step, bits.unzigzagAt(at));
      place = i32x4.add(place, step);
      v128.store(at, place);
    }
  }
}
