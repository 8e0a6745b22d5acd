// `replay` on a stepped segment: its controls, flown from its start, must give its checkpoints, its
// end and its score, to the last bit. This is the reference, which every backend must match.
import { holds, type Box } from '../box.js';
import { checkpointOf, checkpointTicks, sameCheckpoint, type Checkpoint } from '../checkpoint.js';
import { sameScore, type Score } from '../claim.js';
import { aroundOf } from '../physics/around.js';
import { applyPush, type Push } from '../physics/body.js';
import { reaches } from '../physics/course.js';
import type { Limits } from '../physics/limits.js';
import type { Neighbour } from '../physics/push.js';
import { passagesAt, type Hull, type Passage } from '../physics/scene.js';
import { copyOf, legalControls, sameShip, type Ship } from '../physics/ship.js';
import { step } from '../physics/step.js';
import type { Vector } from '../physics/vector.js';
import { CLEAN, emptyFinding, mix, type Finding } from './kernel.js';
import { illegality } from './legal.js';

/** What a ship may meet in one segment. Its path is known only by replaying it, so `box` is a guess. */
export interface Vicinity {
  hull: Hull;
  /** Of whole numbers. */
  box: Box;
  /** The wells, and all that it could touch in a tick that it starts within `box`. */
  passages: readonly Passage[];
  /** The same for a tick that it starts anywhere else, as they are then. */
  outside(from: Ship, tick: number): readonly Neighbour[];
}

/** All that a replay needs. */
export interface Unclaimed {
  limits: Limits;
  firstTick: number;
  start: Ship;
  scoreBefore: Score;
  /** One for each tick. */
  controls: ArrayLike<number>;
  /** Empty where there is no score. */
  course: readonly Vector[];
  /** Set among surroundings. */
  vicinity?: Vicinity;
}

/** That, and what the mover claims that it gives. */
export interface Inputs extends Unclaimed {
  checkpoints: readonly Checkpoint[];
  end: Ship;
  score: Score;
}

/** A ship that is being flown from its inputs. */
export class Replay {
  /** How many ticks it has flown. */
  flown = 0;
  readonly ship: Ship;
  readonly score: Score;
  /** That of the last tick, among surroundings. */
  push?: Push;

  constructor(private readonly inputs: Unclaimed) {
    this.ship = copyOf(inputs.start);
    this.score = { score: inputs.scoreBefore.score, scoreTick: inputs.scoreBefore.scoreTick };
  }

  /** Flies the next tick. Returns a word of values that are in no segment and no update. */
  advance(): number {
    const { ship, score } = this;
    const { limits, firstTick, controls, course, vicinity } = this.inputs;
    const tick = firstTick + this.flown;
    if (course.length > 0 && reaches(ship, course[score.score % course.length])) {
      score.score++;
      score.scoreTick = tick;
    }
    if (vicinity) {
      const { hull, box, passages } = vicinity;
      const near = holds(box, ship) ? passagesAt(passages, tick) : vicinity.outside(ship, tick);
      this.push = aroundOf(ship, hull, near, limits.engine).push;
      applyPush(ship, this.push);
    }
    ship.controls = controls[this.flown++];
    return step(ship, limits) ^ ship.px ^ ship.py ^ ship.pz;
  }
}

/** It stops at the first bad tick, which it counts from 1. Its finding has no peaks. */
export function judgeInputs(inputs: Inputs): Finding {
  const { limits, controls, checkpoints } = inputs;
  const every = checkpointTicks(limits.tickRate);
  const [replay, finding] = [new Replay(inputs), emptyFinding()];
  const { ship, score } = replay;
  // Legal controls never lead from a spawn to an illegal state, so only the start is tested.
  const legalStart = illegality(ship, limits) === undefined;
  for (let i = 1; i <= controls.length && finding.firstBad === CLEAN; i++) {
    finding.checksum = mix(finding.checksum, replay.advance(), i);
    const asClaimed =
      i === controls.length
        ? sameShip(ship, inputs.end) && sameScore(score, inputs.score)
        : i % every !== 0 || sameCheckpoint(checkpointOf(ship), checkpoints[i / every - 1]);
    if (!(legalStart && asClaimed && legalControls(ship.controls))) finding.firstBad = i;
  }
  return finding;
}
