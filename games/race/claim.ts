// What a header of the race claims: where its segment ends, and the targets reached by then.
import { words, type Bytes } from '../../protocol/crypto.js';
import type { Claim } from '../../protocol/game.js';
import { PUSH_FIELDS, type Push } from './physics/body.js';
import { reaches } from './physics/course.js';
import type { Vector } from './physics/vector.js';
import { readWords } from './samples.js';

/** A position and a velocity. */
export type Pose = Push;
export type Score = Omit<Claim, 'pose'>;

export const NO_SCORE: Score = { score: 0, scoreTick: 0 };
export const POSE_BYTES = 4 * PUSH_FIELDS.length;

export function writePose({ px, py, pz, vx, vy, vz }: Pose): Bytes {
  return words(px, py, pz, vx, vy, vz);
}

export function readPose({ pose }: Pick<Claim, 'pose'>): Pose | undefined {
  if (pose.length !== POSE_BYTES) return undefined;
  const at = readWords(pose);
  return { px: at[0], py: at[1], pz: at[2], vx: at[3], vy: at[4], vz: at[5] };
}

export function sameScore(a: Score, b: Score): boolean {
  return a.score === b.score && a.scoreTick === b.scoreTick;
}

/** `path` holds where each tick from `firstTick` on starts, which is when a target counts. */
export function scoreAfter(
  { score, scoreTick }: Score,
  course: readonly Vector[],
  path: readonly Pose[],
  firstTick: number,
): Score {
  for (let i = 0; i < path.length && course.length > 0; i++)
    if (reaches(path[i], course[score % course.length]))
      [score, scoreTick] = [score + 1, firstTick + i];
  return { score, scoreTick };
}

/** Whether a mover could have this score by `tick`. It reaches at most one target a tick. */
export function possibleBy({ score, scoreTick }: Score, tick: number): boolean {
  return Number.isInteger(score) && score >= 0 && score <= scoreTick && scoreTick <= tick;
}
