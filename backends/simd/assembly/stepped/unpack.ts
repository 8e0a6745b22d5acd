// `decodeBody` of games/race/segment.ts, into a lane of the scratch space.
import { FINE_BITS } from '../fixed';
import { VECTOR_BYTES, WORD_BYTES } from '../piece';
import * as bits from './bits';
import { BIT, BODY, BODY_BYTES, CHANGE_BYTES, CHANGES, CHECKPOINT_BYTES, CHECKPOINTS } from './memory';
import { CLAIMED_SCORE, DYNAMICS, END, FIRST_TICK, LEAD, OPEN, ORIENTATION, PASSAGES } from './memory';
import { POSITION, RECORD, SCORE, SCORE_TICK, settingOf, SPIN, VELOCITY, wordAt } from './memory';

export const COARSE_BITS = 10;
export const DIGEST_BITS = 16;
const DYNAMICS_WORDS = 11;

/** A lane that is malformed is closed before its first tick. */
function leaveBits(lane: usize): void {
  store<i32>(lane + BIT, bits.bit);
  if (bits.malformed) store<i32>(lane + OPEN, 0);
}

function resumeBits(lane: usize): void {
  bits.openBits(<usize>wordAt(lane, RECORD) + BODY, wordAt(lane, BIT));
}

/** `change` is a lane of one tick's changes. */
function readChanges(change: usize): void {
  for (let thruster = 0; thruster < 4; thruster++) store<u8>(change + thruster, bits.readSmall());
  store<u8>(change + VECTOR_BYTES, bits.readSmall());
}

/** A replay needs none of it. */
function skipLeadIn(ships: i32, pushed: bool, end: i32): void {
  for (let axis = 0; axis < 3; axis++) bits.skipList(ships);
  for (let i = 0; pushed && i < ships && bits.bit <= end; i++)
    for (let halves = 2 * bits.read(1); halves > 0; halves--) bits.skipList(3);
}

/** All that comes before the controls of its ticks. */
export function unpackHead(lane: usize, record: usize): void {
  const setting = settingOf(record);
  store<i32>(lane + RECORD, <i32>record);
  store<i32>(lane + OPEN, -1);
  for (let i = 0; i < DYNAMICS_WORDS; i++)
    store<i32>(lane + DYNAMICS + i * VECTOR_BYTES, wordAt(setting, i * WORD_BYTES));
  // A record has the score, its tick and then the pose.
  store<i32>(lane + END + SCORE, wordAt(record, CLAIMED_SCORE));
  store<i32>(lane + END + SCORE_TICK, wordAt(record, CLAIMED_SCORE + WORD_BYTES));
  for (let i = 0; i < 6; i++)
    store<i32>(lane + END + i * VECTOR_BYTES, wordAt(record, CLAIMED_SCORE + (2 + i) * WORD_BYTES));

  bits.openBits(record + BODY, 0);
  bits.readList(lane + POSITION, 3, VECTOR_BYTES);
  bits.readList(lane + VELOCITY, 3, VECTOR_BYTES);
  bits.readList(lane + ORIENTATION, 4, VECTOR_BYTES);
  bits.readList(lane + SPIN, 2, VECTOR_BYTES);
  readChanges(lane + CHANGES);
  bits.readList(lane + SCORE, 2, VECTOR_BYTES);
  bits.readList(lane + END + ORIENTATION, 4, VECTOR_BYTES);
  bits.readList(lane + END + SPIN, 2, VECTOR_BYTES);
  const earlier = wordAt(setting, LEAD) - 1;
  if (earlier > 0)
    skipLeadIn(earlier, wordAt(setting, PASSAGES) >= 0, 8 * wordAt(record, BODY_BYTES));
  leaveBits(lane);
}

function codeOf(next: u64): i32 {
  return load<u16>(<usize>(next & ((1 << bits.CODE_BITS) - 1)) << 1, bits.CODES);
}

/** One tick's five changes, with no branch but for codes too long for the table. */
function unpackTick(lane: usize, change: usize): void {
  const from = wordAt(lane, BIT);
  let next = bits.peekAt(<usize>wordAt(lane, RECORD) + BODY, from);
  const main = codeOf(next);
  const up = codeOf((next >>= main));
  const down = codeOf((next >>= up));
  const left = codeOf((next >>= down));
  const right = codeOf(next >> left);
  const length = (main + up + down + left + right) & 0xff;
  if (length < bits.TOO_LONG) {
    // Each store's low byte is a length, which the next store covers.
    store<u16>(change + 2, left);
    store<u16>(change + 1, down);
    store<u16>(change, up);
    store<u8>(change, main >> 8);
    store<u8>(change + VECTOR_BYTES, right >> 8);
    store<i32>(lane + BIT, from + length);
  } else {
    resumeBits(lane);
    readChanges(change);
    leaveBits(lane);
  }
}

/** Each code's place depends on the one before, so the lanes take turns, and their waits overlap. */
export function unpackControls(scratch: usize, lanes: i32, ticks: i32): void {
  const end = scratch + lanes * WORD_BYTES;
  for (let offset = CHANGES + CHANGE_BYTES; offset <= CHANGES + ticks * CHANGE_BYTES; offset += CHANGE_BYTES)
    for (let lane = scratch; lane < end; lane += WORD_BYTES) unpackTick(lane, lane + offset);
}

/** Its checkpoints, and whether the body ends there. */
export function unpackTail(lane: usize, count: i32): void {
  const record = <usize>wordAt(lane, RECORD);
  resumeBits(lane);
  for (let axis = 0; axis < 3; axis++)
    bits.readList(lane + CHECKPOINTS + axis * VECTOR_BYTES, count, CHECKPOINT_BYTES);
  for (let i = 0; i < count; i++)
    store<i32>(lane + CHECKPOINTS + i * CHECKPOINT_BYTES + 3 * VECTOR_BYTES, bits.read(DIGEST_BITS));
  const left = 8 * wordAt(record, BODY_BYTES) - bits.bit;
  const scoreTick = wordAt(lane, SCORE_TICK);
  const possible =
    scoreTick >= 0 && <u32>wordAt(lane, SCORE) <= <u32>scoreTick && scoreTick < wordAt(record, FIRST_TICK);
  if (bits.malformed || <u32>left >= 8 || bits.read(left) != 0 || !possible) store<i32>(lane + OPEN, 0);
}

/** Turns the differences that were read into values, in all lanes at once. */
export function addUp(scratch: usize, count: i32, every: i32): void {
  for (let at = scratch + ORIENTATION; at < scratch + SCORE; at += VECTOR_BYTES)
    v128.store(at + END, i32x4.add(v128.load(at), v128.load(at + END)));
  for (let axis = scratch; axis < scratch + VELOCITY; axis += VECTOR_BYTES) {
    const coasting = i32x4.mul(i32x4.shr_s(v128.load(axis + VELOCITY), FINE_BITS), i32x4.splat(every));
    let step = i32x4.shr_s(coasting, COARSE_BITS);
    let place = i32x4.shr_s(v128.load(axis + POSITION), COARSE_BITS);
    for (let i = 0, at = axis + CHECKPOINTS; i < count; i++, at += CHECKPOINT_BYTES) {
      step = i32x4.add(step, v128.load(at));
      place = i32x4.add(place, step);
      v128.store(at, place);
    }
  }
}
