// `decodeBody` of games/race/segment.ts, into a lane of the scratch space.
import { FINE_BITS } from '../fixed';
import { VECTOR_BYTES, WORD_BYTES } from '../piece';
import * as bits from './bits';
import { BODY, BODY_BYTES, CHECKPOINT_BYTES, CHECKPOINTS, CLAIMED_SCORE, DYNAMICS } from './memory';
import { END, FIRST_TICK, LEAD, ORIENTATION, PASSAGES, POSITION, SCORE, SCORE_TICK } from './memory';
import { POSE, settingOf, spread, SPIN, THRUSTERS, TICKS, VELOCITY, wordAt } from './memory';

export const COARSE_BITS = 10;
export const DIGEST_BITS = 16;

/** A replay needs none of it. */
function skipLeadIn(ships: i32, pushed: bool, end: i32): void {
  for (let axis = 0; axis < 3; axis++) bits.skipList(ships);
  for (let i = 0; pushed && i < ships && bits.bit <= end; i++)
    for (let halves = 2 * bits.read(1); halves > 0; halves--) bits.skipList(3);
}

/** Returns whether the body is well formed. It has `count` checkpoints. */
export function unpack(lane: usize, changes: usize, record: usize, count: i32): bool {
  const setting = settingOf(record);
  spread(lane + DYNAMICS, setting);
  spread(lane + DYNAMICS + 4 * VECTOR_BYTES, setting + 4 * WORD_BYTES);
  spread(lane + DYNAMICS + 8 * VECTOR_BYTES, setting + 8 * WORD_BYTES);
  spread(lane + END, record + POSE);
  spread(lane + END + 2 * VECTOR_BYTES, record + POSE + 2 * WORD_BYTES);
  store<i32>(lane + END + SCORE, wordAt(record, CLAIMED_SCORE));
  store<i32>(lane + END + SCORE_TICK, wordAt(record, CLAIMED_SCORE + WORD_BYTES));

  bits.openBits(record + BODY);
  bits.readList(lane + POSITION, 3, VECTOR_BYTES);
  bits.readList(lane + VELOCITY, 3, VECTOR_BYTES);
  bits.readList(lane + ORIENTATION, 4, VECTOR_BYTES);
  bits.readList(lane + SPIN, 2, VECTOR_BYTES);
  bits.readSmalls(changes, THRUSTERS);
  bits.readList(lane + SCORE, 2, VECTOR_BYTES);
  const score = bits.unzigzag(wordAt(lane, SCORE));
  const scoreTick = bits.unzigzag(wordAt(lane, SCORE_TICK));
  store<i32>(lane + SCORE, score);
  store<i32>(lane + SCORE_TICK, scoreTick);
  bits.readList(lane + END + ORIENTATION, 4, VECTOR_BYTES);
  bits.readList(lane + END + SPIN, 2, VECTOR_BYTES);
  const earlier = wordAt(setting, LEAD) - 1;
  if (earlier > 0)
    skipLeadIn(earlier, wordAt(setting, PASSAGES) >= 0, 8 * wordAt(record, BODY_BYTES));
  bits.readSmalls(changes + THRUSTERS, THRUSTERS * wordAt(setting, TICKS));
  bits.readList(lane + CHECKPOINTS, count, CHECKPOINT_BYTES);
  bits.readList(lane + CHECKPOINTS + VECTOR_BYTES, count, CHECKPOINT_BYTES);
  bits.readList(lane + CHECKPOINTS + 2 * VECTOR_BYTES, count, CHECKPOINT_BYTES);
  for (let i = 0; i < count; i++)
    store<i32>(lane + CHECKPOINTS + i * CHECKPOINT_BYTES + 3 * VECTOR_BYTES, bits.read(DIGEST_BITS));
  const left = 8 * wordAt(record, BODY_BYTES) - bits.bit;
  const possible =
    scoreTick >= 0 && <u32>score <= <u32>scoreTick && scoreTick < wordAt(record, FIRST_TICK);
  return !bits.malformed && <u32>left < 8 && bits.read(left) == 0 && possible;
}

/** Turns the codes and differences that were read into values, in all lanes at once. */
export function addUp(scratch: usize, count: i32, every: i32): void {
  for (let at = scratch; at < scratch + SCORE; at += VECTOR_BYTES) v128.store(at, bits.unzigzagAt(at));
  for (let at = scratch + ORIENTATION; at < scratch + SCORE; at += VECTOR_BYTES)
    v128.store(at + END, i32x4.add(v128.load(at), bits.unzigzagAt(at + END)));
  for (let axis = scratch; axis < scratch + VELOCITY; axis += VECTOR_BYTES) {
    const coasting = i32x4.mul(i32x4.shr_s(v128.load(axis + VELOCITY), FINE_BITS), i32x4.splat(every));
    let step = i32x4.shr_s(coasting, COARSE_BITS);
    let place = i32x4.shr_s(v128.load(axis + POSITION), COARSE_BITS);
    for (let i = 0, at = axis + CHECKPOINTS; i < count; i++, at += CHECKPOINT_BYTES) {
      step = i32x4.add(step, bits.unzigzagAt(at));
      place = i32x4.add(place, step);
      v128.store(at, place);
    }
  }
}
