// A segment of format 1: every field of every sample, after a lead-in of positions.
import { equals } from 'uint8arrays/equals';
import { contrastOf } from '../../games/race/difference.js';
import { allocatePlanes, CLEAN, sampleAt, type Batch } from '../../games/race/kernels/kernel.js';
import { strideTicks } from '../../games/race/kernels/thrust.js';
import { PUSH_FIELDS, samePush } from '../../games/race/physics/body.js';
import { declaredAt } from '../../games/race/physics/scene.js';
import { FIELDS, sameShip } from '../../games/race/physics/ship.js';
import { readShips } from '../../games/race/samples.js';
import type { Fault } from '../../protocol/game.js';
import { firstTickOf, lastTickOf, SAMPLE_BYTES, type Match } from './charter.js';
import type * as wire from './generated/messages.js';
import { passagesAround, poseAt, readPose, readWords, spawnOf } from './world.js';

const POSITION = FIELDS.slice(0, 3);

export interface Movement {
  header: wire.Header;
  /** The hash of the segment before it. */
  previous: Uint8Array;
  batch: Batch;
  /** The tick of the batch's index 0. */
  baseTick: number;
}

/** How many ticks the header's segment must hold. */
export function ticksDue(match: Match, { author, epoch }: wire.Header): number {
  const { epochTicks } = match.rules;
  return Math.max(0, Math.min(epochTicks, lastTickOf(match, author) - epoch * epochTicks));
}

/** Undefined unless it holds exactly the ticks that are due, and fits its header. */
export function readMovement(
  match: Match,
  header: wire.Header,
  segment: wire.Segment,
  cited: wire.Header[],
): Movement | undefined {
  const { tickRate, sectors, surroundings } = match.rules;
  const firstTick = firstTickOf(match, header.epoch);
  const lead = Math.min(2 * Math.max(...strideTicks(tickRate)), firstTick);
  const [start, length, baseTick] = [lead - 1, lead + ticksDue(match, header), firstTick - lead];
  const whole = length - start;
  if (segment.leadIn.length !== 4 * POSITION.length * start) return undefined;
  if (segment.samples.length !== SAMPLE_BYTES * whole) return undefined;

  const planes = allocatePlanes(length);
  const [leadIn, samples] = [segment.leadIn, segment.samples].map(readWords);
  POSITION.forEach((field, i) => planes[field].set(leadIn.subarray(i * start, (i + 1) * start)));
  FIELDS.forEach((field, i) =>
    planes[field].set(samples.subarray(i * whole, (i + 1) * whole), start),
  );
  const { limits, hull } = match.members[header.author];
  const batch: Batch = { limits: limits!, length, lead, planes };

  if (sectors ?? surroundings?.collisions) {
    const pose = readPose(header);
    if (!pose || !samePush(pose, poseAt(batch, length - 1))) return undefined;
  }
  if (surroundings) {
    const size = PUSH_FIELDS.length * length;
    if (segment.pushes.length !== 0 && segment.pushes.length !== 4 * size) return undefined;
    if (segment.citations.length > 0 && !(surroundings.collisions && cited.every(readPose)))
      return undefined;
    const scene = {
      hull: { ...hull!, restitution: surroundings.restitution },
      pushes: segment.pushes.length > 0 ? readWords(segment.pushes) : new Int32Array(size),
      passages: passagesAround(match, header.author, batch, baseTick, cited),
    };
    batch.limits = { ...batch.limits, scene };
  }
  return { header, previous: segment.previous, batch, baseTick };
}

export function startsAtSpawn(match: Match, { header, previous, batch }: Movement): boolean {
  const spawn = spawnOf(match, header.author);
  return previous.length === 0 && FIELDS.every((field) => batch.planes[field][0] === spawn[field]);
}

/** Whether it names `before`, and its lead-in is how `before` ends. */
export function continues({ previous, batch }: Movement, before: Movement): boolean {
  const tail = before.batch.length - batch.lead;
  if (tail < 0 || !equals(previous, before.header.segmentHash)) return false;
  const [own, earlier] = [batch.limits.scene, before.batch.limits.scene];
  for (let i = 0; i < batch.lead; i++) {
    const fields = i < batch.lead - 1 ? POSITION : FIELDS;
    if (fields.some((field) => batch.planes[field][i] !== before.batch.planes[field][tail + i]))
      return false;
    if (own && earlier && !samePush(declaredAt(own, i), declaredAt(earlier, tail + i)))
      return false;
  }
  return true;
}

/** The only right vote, and for a violation what is wrong. */
export function judge(match: Match, movement: Movement): wire.Vote & { fault?: Fault } {
  const { header, batch, baseTick } = movement;
  const kernels = match.kernelsAt(header.epoch);
  const findings = kernels.map((kernel) => kernel.judge(batch));
  const checksum = findings.reduce((sum, one) => (Math.imul(sum, 31) + one.checksum) >>> 0, 0);
  const bad = findings.map(({ firstBad }) => firstBad).filter((index) => index !== CLEAN);
  if (bad.length === 0) return { firstBadTick: 0, checksum };
  const index = Math.min(...bad);
  // Later kernels read more fields, so their explanations are more specific.
  const kernel = kernels[findings.findLastIndex(({ firstBad }) => firstBad === index)];
  const fault = { claim: kernel.explain(batch, index), rule: kernel.name };
  return { firstBadTick: baseTick + index, checksum, fault };
}

/** How the update differs from the movement. Undefined if it agrees, or is of another mover or epoch. */
export function contradiction(
  { header, batch, baseTick }: Movement,
  { mover, tick, state }: wire.Update,
): string | undefined {
  const index = tick - baseTick;
  if (mover !== header.author || index < batch.lead || index >= batch.length) return undefined;
  const [[claimed], due] = [readShips(state), sampleAt(batch.planes, index)];
  return sameShip(claimed, due) ? undefined : contrastOf(claimed, due, batch.limits.tickRate);
}
