// `replay` on a stepped segment: its controls, flown from its start, must give its checkpoints, its
// end and its score, to the last bit. This is the reference, which every backend must match.
import { checkpointOf, checkpointTicks, sameCheckpoint, type Checkpoint } from '../checkpoint.js';
import { sameScore, type Score } from '../claim.js';
import { applyPush, type Push } from '../physics/body.js';
import { reaches } from '../physics/course.js';
import type { Limits } from '../physics/limits.js';
import { copyOf, legalControls, sameShip, type Ship } from '../physics/ship.js';
import { step } from '../physics/step.js';
import type { Vector } from '../physics/vector.js';
import { CLEAN, emptyFinding, mix, type Finding } from './kernel.js';
import { illegality } from './legal.js';

/** All that a replay needs. */
export interface Inputs {
  limits: Limits;
  firstTick: number;
  start: Ship;
  scoreBefore: Score;
  /** One for each tick. */
  controls: Int32Array;
  /** Empty where there is no score. */
  course: readonly Vector[];
  /** Among surroundings. */
  pushOn?: (from: Ship, tick: number) => Push;
  /** The rest is what the mover claims. */
  checkpoints: readonly Checkpoint[];
  end: Ship;
  score: Score;
}

export interface Replayed {
  /** Its index counts ticks from the start, so the first tick is 1. It has no peaks. */
  finding: Finding;
  score: Score;
}

/** `each` is shown the ship after each tick, and must copy it to keep it. */
export function replayInputs(inputs: Inputs, each?: (ship: Ship, push?: Push) => void): Replayed {
  const { limits, firstTick, controls, course, checkpoints } = inputs;
  const every = checkpointTicks(limits.tickRate);
  const [ship, finding, score] = [copyOf(inputs.start), emptyFinding(), { ...inputs.scoreBefore }];
  // No legal tick leads from a legal state to an illegal one, so only the start is tested.
  if (illegality(ship, limits) !== undefined) finding.firstBad = 1;
  for (let i = 1; i <= controls.length; i++) {
    if (course.length > 0 && reaches(ship, course[score.score % course.length])) {
      score.score++;
      score.scoreTick = firstTick + i - 1;
    }
    const push = inputs.pushOn?.(ship, firstTick + i - 1);
    if (push) applyPush(ship, push);
    ship.controls = controls[i - 1];
    const evidence = step(ship, limits);
    finding.checksum = mix(finding.checksum, evidence ^ ship.px ^ ship.py ^ ship.pz, i);
    each?.(ship, push);

    const asClaimed =
      i === controls.length
        ? sameShip(ship, inputs.end) && sameScore(score, inputs.score)
        : i % every !== 0 || sameCheckpoint(checkpointOf(ship), checkpoints[i / every - 1]);
    if (finding.firstBad === CLEAN && !(asClaimed && legalControls(ship.controls)))
      finding.firstBad = i;
  }
  return { finding, score };
}
