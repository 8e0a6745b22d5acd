// games/race/packed.ts `verdictOn`, in empty space and with no lead-in, which is nearly every segment.
// The ship stays in local variables, and nothing is allocated.
import { SMALL_BITS, unzigzag, WIDTH_BITS } from '../../games/race/bits.js';
import { COARSE_BITS, DIGEST_BITS } from '../../games/race/checkpoint.js';
import { CLEAN } from '../../games/race/kernels/kernel.js';
import { quarterNorm } from '../../games/race/kernels/legal.js';
import {
  MALFORMED,
  RECORD,
  SETTING,
  VERDICT_WORDS,
  verdictOn,
  type PackedSegments,
} from '../../games/race/packed.js';
import { TARGET_RADIUS } from '../../games/race/physics/course.js';
import { exceeds, FINE_BITS } from '../../games/race/physics/fixed.js';
import { LIMITS } from '../../protocol/limits.js';

const { imul, clz32 } = Math;
const THRUSTERS = 5;
/** In `state`: the start's 12 fields, its score and that's tick, and the change in its attitude. */
const [SCORE, TURN] = [12, 14];

const state = new Int32Array(TURN + 6);
/** Five for the start, and then five for each tick. */
const throttles = new Uint8Array(THRUSTERS * (LIMITS.epochTicks + 1));
/** A plane for each axis, and one of digests. */
const checkpoints = new Int32Array(4 * LIMITS.epochTicks);

export function replayInJs({ words, starts, segments }: PackedSegments): Int32Array {
  const verdicts = new Int32Array(VERDICT_WORDS * starts.length);
  for (let i = 0, at = 0; i < starts.length; i++, at += VERDICT_WORDS) {
    const record = starts[i];
    const setting = record + words[record + RECORD.setting];
    if (words[setting + SETTING.passages] >= 0 || words[setting + SETTING.lead] > 1)
      verdicts.set(verdictOn(segments[i]), at);
    else if (unpack(words, record, setting)) fly(words, record, setting, verdicts, at);
    else verdicts[at] = MALFORMED;
  }
  return verdicts;
}

/** The 32 bits from `bit` of the body at the word `body`. */
function peek(words: Int32Array, body: number, bit: number): number {
  const at = body + (bit >> 5);
  return (words[at] >>> bit) | ((words[at + 1] << 1) << ~bit);
}

/** Far past the end of any body, which marks it as malformed. */
const NOWHERE = 1 << 24;

/** Each of these returns the bit after what it has read. */
function readList(
  words: Int32Array,
  body: number,
  bit: number,
  into: Int32Array,
  at: number,
  count: number,
): number {
  if (count === 0) return bit;
  const width = peek(words, body, bit) & ((1 << WIDTH_BITS) - 1);
  if (width > 32) return NOWHERE;
  const mask = width === 32 ? -1 : ~(-1 << width);
  bit += WIDTH_BITS;
  for (let i = 0; i < count; i++, bit += width)
    into[at + i] = unzigzag(peek(words, body, bit) & mask);
  return bit;
}

/** A throttle is kept in 8 bits, of which all but the last thruster's have 6. */
function readThrottles(
  words: Int32Array,
  body: number,
  bit: number,
  from: number,
  to: number,
): number {
  for (let i = THRUSTERS * from; i < THRUSTERS * to; i++) {
    const next = peek(words, body, bit);
    const zeros = 31 - clz32(next & -next);
    if (zeros >>> 0 > SMALL_BITS) return NOWHERE;
    const code = (((next >> (zeros + 1)) & ((1 << zeros) - 1)) | (1 << zeros)) - 1;
    throttles[i] = (i < THRUSTERS ? 0 : throttles[i - THRUSTERS]) + ((code >>> 1) ^ -(code & 1));
    bit += 2 * zeros + 1;
  }
  return bit;
}

/** Returns whether the body is well formed. */
function unpack(words: Int32Array, record: number, setting: number): boolean {
  const body = record + RECORD.body;
  const ticks = words[setting + SETTING.ticks];
  const every = words[setting + SETTING.checkpointTicks];
  const count = Math.floor((ticks - 1) / every);
  let bit = readList(words, body, 0, state, 0, 3);
  bit = readList(words, body, bit, state, 3, 3);
  bit = readList(words, body, bit, state, 6, 4);
  bit = readList(words, body, bit, state, 10, 2);
  bit = readThrottles(words, body, bit, 0, 1);
  bit = readList(words, body, bit, state, SCORE, 2);
  bit = readList(words, body, bit, state, TURN, 4);
  bit = readList(words, body, bit, state, TURN + 4, 2);
  bit = readThrottles(words, body, bit, 1, ticks + 1);
  for (let axis = 0; axis < 3; axis++) {
    bit = readList(words, body, bit, checkpoints, axis * count, count);
    let place = state[axis] >> COARSE_BITS;
    let step = imul(state[3 + axis] >> FINE_BITS, every) >> COARSE_BITS;
    for (let i = axis * count; i < (axis + 1) * count; i++) {
      step = (step + checkpoints[i]) | 0;
      checkpoints[i] = place = (place + step) | 0;
    }
  }
  for (let i = 0; i < count; i++, bit += DIGEST_BITS)
    checkpoints[3 * count + i] = peek(words, body, bit) & ((1 << DIGEST_BITS) - 1);
  const left = 8 * words[record + RECORD.bodyBytes] - bit;
  if (left < 0 || left >= 8 || (peek(words, body, bit) & ((1 << left) - 1)) !== 0) return false;
  const scoreTick = state[SCORE + 1];
  return (
    state[SCORE] >= 0 && state[SCORE] <= scoreTick && scoreTick < words[record + RECORD.firstTick]
  );
}

function legalStart(words: Int32Array, setting: number): boolean {
  for (let axis = 0; axis < 3; axis++)
    if (exceeds(state[axis], words[setting + axis]) || exceeds(state[3 + axis], words[setting + 7]))
      return false;
  return !exceeds(quarterNorm(state[6], state[7], state[8], state[9]) - (1 << 28), 1 << 21);
}

/** The ship at a checkpoint, or at its end. */
const reached = new Int32Array(SCORE);

function passes(checkpoint: number, count: number): boolean {
  let digest = 0;
  for (let i = 0; i < SCORE; i++) {
    digest = imul(digest + reached[i], 0x2c1b3c6d);
    digest ^= digest >>> 15;
  }
  for (let axis = 0; axis < 3; axis++)
    if (reached[axis] >> COARSE_BITS !== checkpoints[axis * count + checkpoint]) return false;
  return digest >>> (32 - DIGEST_BITS) === checkpoints[3 * count + checkpoint];
}

function endsAsClaimed(words: Int32Array, record: number): boolean {
  for (let i = 0; i < 6; i++) {
    const attitude = (state[6 + i] + state[TURN + i]) | 0;
    if (reached[i] !== words[record + RECORD.pose + i] || reached[6 + i] !== attitude) return false;
  }
  return true;
}

// prettier-ignore
function fly(words: Int32Array, record: number, setting: number, verdicts: Int32Array, at: number): void {
  const wallX = words[setting], wallY = words[setting + 1], wallZ = words[setting + 2];
  const gravityX = words[setting + 3], gravityY = words[setting + 4], gravityZ = words[setting + 5];
  const drag = words[setting + 6], engine = words[setting + 8];
  const bow = words[setting + 9], topSpin = words[setting + 10];
  const ticks = words[setting + SETTING.ticks], every = words[setting + SETTING.checkpointTicks];
  const course = setting + words[setting + SETTING.course], targets = words[setting + SETTING.targets];
  const count = Math.floor((ticks - 1) / every), mostThrottle = legalStart(words, setting) ? 32 : -1;
  let px = state[0], py = state[1], pz = state[2], vx = state[3], vy = state[4], vz = state[5];
  let qw = state[6], qx = state[7], qy = state[8], qz = state[9], pitchSpin = state[10], yawSpin = state[11];
  let score = state[SCORE], scoreTick = state[SCORE + 1], target = targets > 0 ? course + 3 * (score % targets) : 0;
  let checksum = 0, checkpoint = 0, stop = Math.min(every, ticks), firstBad = CLEAN;
  for (let i = 1; i <= ticks; i++) {
    if (targets > 0) {
      const x = (words[target] - px) | 0, y = (words[target + 1] - py) | 0, z = (words[target + 2] - pz) | 0;
      if (x <= TARGET_RADIUS && x >= -TARGET_RADIUS && x * x + y * y + z * z <= TARGET_RADIUS * TARGET_RADIUS) {
        scoreTick = words[record + RECORD.firstTick] + i - 1;
        target = course + 3 * (++score % targets);
      }
    }
    const t = THRUSTERS * i, main = throttles[t] & 63, up = throttles[t + 1] & 63;
    const down = throttles[t + 2] & 63, left = throttles[t + 3] & 63, right = throttles[t + 4];

    const noseX = (imul(qw, qw) + imul(qx, qx) - imul(qy, qy) - imul(qz, qz)) >> 15;
    const noseY = (imul(qx, qy) + imul(qw, qz)) >> 14;
    const noseZ = (imul(qx, qz) - imul(qw, qy)) >> 14;
    const thrust = imul(engine, main) >> 5, high = thrust >> 15, low = thrust & 0x7fff;
    if (drag !== 0) {
      vx = (vx - ((imul(vx >> 15, drag) + (imul(vx & 0x7fff, drag) >> 15)) >> 3)) | 0;
      vy = (vy - ((imul(vy >> 15, drag) + (imul(vy & 0x7fff, drag) >> 15)) >> 3)) | 0;
      vz = (vz - ((imul(vz >> 15, drag) + (imul(vz & 0x7fff, drag) >> 15)) >> 3)) | 0;
    }
    vx = (vx + gravityX + imul(high, noseX) + (imul(low, noseX) >> 15)) | 0;
    vy = (vy + gravityY + imul(high, noseY) + (imul(low, noseY) >> 15)) | 0;
    vz = (vz + gravityZ + imul(high, noseZ) + (imul(low, noseZ) >> 15)) | 0;
    px = (px + ((vx + 128) >> FINE_BITS)) | 0;
    py = (py + ((vy + 128) >> FINE_BITS)) | 0;
    pz = (pz + ((vz + 128) >> FINE_BITS)) | 0;
    if (px >= wallX || px <= -wallX) { px = px > 0 ? wallX : -wallX | 0; vx = -(vx >> 1) | 0; }
    if (py >= wallY || py <= -wallY) { py = py > 0 ? wallY : -wallY | 0; vy = -(vy >> 1) | 0; }
    if (pz >= wallZ || pz <= -wallZ) { pz = pz > 0 ? wallZ : -wallZ | 0; vz = -(vz >> 1) | 0; }

    pitchSpin = (pitchSpin + (imul(bow, down - up) >> 5)) | 0;
    yawSpin = (yawSpin + (imul(bow, left - (right & 63)) >> 5)) | 0;
    pitchSpin = pitchSpin > topSpin ? topSpin : pitchSpin < -topSpin ? -topSpin | 0 : pitchSpin;
    yawSpin = yawSpin > topSpin ? topSpin : yawSpin < -topSpin ? -topSpin | 0 : yawSpin;
    const pitch = (pitchSpin + 128) >> 8, yaw = (yawSpin + 128) >> 8;
    const w = (qw - ((imul(qy, pitch) + imul(qz, yaw) + 0x8000) >> 16)) | 0;
    const x = (qx + ((imul(qy, yaw) - imul(qz, pitch) + 0x8000) >> 16)) | 0;
    const y = (qy + ((imul(qw, pitch) - imul(qx, yaw) + 0x8000) >> 16)) | 0;
    const z = (qz + ((imul(qw, yaw) + imul(qx, pitch) + 0x8000) >> 16)) | 0;
    const norm = (imul(w, w) + imul(x, x) + imul(y, y) + imul(z, z)) | 0;
    const excess = (norm - (1 << 30)) >> 15;
    qw = (w - ((imul(w, excess) + 0x8000) >> 16)) | 0;
    qx = (x - ((imul(x, excess) + 0x8000) >> 16)) | 0;
    qy = (y - ((imul(y, excess) + 0x8000) >> 16)) | 0;
    qz = (z - ((imul(z, excess) + 0x8000) >> 16)) | 0;

    const spread = imul((noseX ^ (noseY << 8) ^ (noseZ << 16) ^ norm ^ px ^ py ^ pz) + i, 0x2c1b3c6d);
    checksum = (checksum + (spread ^ (spread >>> 15))) | 0;
    let good = main <= mostThrottle && up <= 32 && down <= 32 && left <= 32 && right <= 32;
    if (good && i === stop) {
      reached[0] = px; reached[1] = py; reached[2] = pz; reached[3] = vx; reached[4] = vy; reached[5] = vz;
      reached[6] = qw; reached[7] = qx; reached[8] = qy; reached[9] = qz; reached[10] = pitchSpin; reached[11] = yawSpin;
      const scored = score === words[record + RECORD.score] && scoreTick === words[record + RECORD.scoreTick];
      good = i < ticks ? passes(checkpoint++, count) : scored && endsAsClaimed(words, record);
      stop = Math.min(stop + every, ticks);
    }
    if (!good) { firstBad = i; break; }
  }
  verdicts[at] = firstBad;
  verdicts[at + 1] = checksum;
}
