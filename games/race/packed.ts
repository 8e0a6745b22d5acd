// Stepped segments as a device takes them: the bytes that came over the wire, still undecoded.
// backends/js/stepped.ts, backends/simd/assembly/stepped/, shaders/stepped.wgsl and bench/replay.h
// read these words.
//
//   record:  where its setting is, first tick, body's length, score, its tick, the pose, the body
//   setting: the words of `replay`, ticks, ticks between checkpoints, lead, where the course is,
//            targets, passages; and among surroundings the hull, the box and the passages
//   course:  three words for each target
//
// A place is counted from the block that names it.
import type { Bytes } from '../../protocol/crypto.js';
import type { Claim } from '../../protocol/game.js';
import { LIMITS } from '../../protocol/limits.js';
import { RecordWriter, wordsFor, type Records } from '../records.js';
import { checkpointTicks } from './checkpoint.js';
import { POSE_BYTES, possibleBy, readPose } from './claim.js';
import { judgeInputs, type Inputs, type Unclaimed } from './kernels/inputs.js';
import { dynamicsOf } from './kernels/replay.js';
import { citedKickCap } from './physics/push.js';
import { PASSAGE_FIELDS } from './physics/scene.js';
import { FIELDS } from './physics/ship.js';
import { decodeBody, type Layout, type SteppedBody } from './segment.js';

export const RECORD = {
  setting: 0,
  firstTick: 1,
  bodyBytes: 2,
  score: 3,
  scoreTick: 4,
  pose: 5,
  body: 11,
} as const;

export const SETTING = {
  ticks: 11,
  checkpointTicks: 12,
  lead: 13,
  course: 14,
  targets: 15,
  /** −1 in empty space, where the setting ends here. */
  passages: 16,
  hull: 17,
} as const;

/** A verdict is the first bad tick, counted from 1, or CLEAN, or MALFORMED; and then a checksum. */
export const VERDICT_WORDS = 2;
/** In place of a tick, for a body that `decode` would refuse. Its checksum is zero. */
export const MALFORMED = 0;
/** From a device only: the ship left the box round which the device knows the bodies. */
export const STRAYED = -2;

/** A stepped segment as it arrived, and what the charter says of it. */
export interface WireSegment extends Pick<
  Unclaimed,
  'limits' | 'firstTick' | 'course' | 'vicinity'
> {
  ticks: number;
  /** How many samples come before its first tick. */
  lead: number;
  claim: Claim;
  body: Bytes;
}

export interface PackedSegments extends Records {
  readonly segments: readonly WireSegment[];
  /** Of all of them together. */
  readonly ticks: number;
  /** Whether any is among surroundings, and so may stray. */
  readonly surrounded: boolean;
}

export function layoutOf(
  segment: Pick<WireSegment, 'ticks' | 'lead' | 'limits' | 'vicinity'>,
): Layout {
  const { ticks, lead, limits, vicinity } = segment;
  const every = checkpointTicks(limits.tickRate);
  return { ticks, lead, pushed: vicinity !== undefined, checkpointTicks: every, fields: FIELDS };
}

/** Undefined if its body is malformed. */
export function inputsOf(segment: WireSegment): Inputs | undefined {
  const { limits, firstTick, course, vicinity, claim } = segment;
  const body = decodeBody(layoutOf(segment), segment.body, readPose(claim)!) as
    SteppedBody | undefined;
  if (!body || !possibleBy(body.scoreBefore, firstTick - 1)) return undefined;
  const { leadIn, scoreBefore, controls, checkpoints, end } = body;
  const start = leadIn[leadIn.length - 1];
  // prettier-ignore
  return { limits, firstTick, start, scoreBefore, controls, course, vicinity, checkpoints, end, score: claim };
}

/** The reference, which every backend must match on any body. */
export function verdictOn(segment: WireSegment): [firstBad: number, checksum: number] {
  const inputs = inputsOf(segment);
  if (!inputs) return [MALFORMED, 0];
  const { firstBad, checksum } = judgeInputs(inputs);
  return [firstBad, checksum];
}

/** Enough for a record's setting and a course of the usual length. */
const SPARE_WORDS = 64;

/** It only copies. Throws a RangeError on what no header and no charter could hold. */
export function packSegments(segments: readonly WireSegment[]): PackedSegments {
  let expectedWords = SPARE_WORDS;
  for (const { body } of segments)
    expectedWords += RECORD.body + SETTING.hull + wordsFor(body.length);
  const writer = new RecordWriter(segments.length, expectedWords);
  let [setting, course, ticks, surrounded] = [0, 0, 0, false];
  let last: WireSegment | undefined;
  for (const segment of segments) {
    const { claim, body } = segment;
    if (segment.ticks < 1 || segment.ticks > LIMITS.epochTicks || claim.pose.length !== POSE_BYTES)
      throw new RangeError('no match has such a segment');
    if (writer.turnsPage()) last = undefined;
    if (segment.course !== last?.course) course = writeCourse(writer, segment);
    if (!last || !sameSetting(segment, last)) setting = writeSetting(writer, segment, course);
    const at = writer.reserveRecord(RECORD.body + wordsFor(body.length));
    const { words } = writer;
    words[at + RECORD.setting] = setting - at;
    words[at + RECORD.firstTick] = segment.firstTick;
    words[at + RECORD.bodyBytes] = body.length;
    words[at + RECORD.score] = claim.score;
    words[at + RECORD.scoreTick] = claim.scoreTick;
    writer.putBytes(claim.pose, at + RECORD.pose);
    writer.putBytes(body, at + RECORD.body);
    ticks += segment.ticks;
    surrounded ||= segment.vicinity !== undefined;
    last = segment;
  }
  const { words, starts, pages } = writer.finish();
  return { words, starts, pages, segments, ticks, surrounded };
}

function sameSetting(a: WireSegment, b: WireSegment): boolean {
  const sameRules = a.limits === b.limits && a.course === b.course && a.vicinity === b.vicinity;
  return sameRules && a.ticks === b.ticks && a.lead === b.lead;
}

function writeCourse(writer: RecordWriter, { course }: WireSegment): number {
  const at = writer.reserve(3 * course.length);
  const { words } = writer;
  for (let i = 0; i < course.length; i++)
    for (let axis = 0; axis < 3; axis++) words[at + 3 * i + axis] = course[i][axis];
  return at;
}

function writeSetting(writer: RecordWriter, segment: WireSegment, course: number): number {
  const { limits, vicinity } = segment;
  const at = writer.reserve(SETTING.hull);
  const { words } = writer;
  const dynamics = dynamicsOf(limits);
  for (let i = 0; i < dynamics.length; i++) words[at + i] = dynamics[i];
  words[at + SETTING.ticks] = segment.ticks;
  words[at + SETTING.checkpointTicks] = checkpointTicks(limits.tickRate);
  words[at + SETTING.lead] = segment.lead;
  words[at + SETTING.course] = course - at;
  words[at + SETTING.targets] = segment.course.length;
  words[at + SETTING.passages] = vicinity ? vicinity.passages.length : -1;
  if (!vicinity) return at;

  const { hull, box, passages } = vicinity;
  const around = [hull.radius, hull.mass, hull.restitution, citedKickCap(limits.engine)];
  for (const side of [0, 1]) for (const sides of box) around.push(sides[side]);
  for (const passage of passages) for (const field of PASSAGE_FIELDS) around.push(passage[field]);
  const first = writer.reserve(around.length);
  writer.words.set(around, first);
  return at;
}
