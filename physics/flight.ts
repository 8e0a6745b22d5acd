import { TARGET_RADIUS } from './course.js';
import type { Limits } from './limits.js';
import { steer } from './pilot.js';
import { positionOf, type Ship } from './ship.js';
import { stepped } from './step.js';
import { length, subtract, type Vector } from './vector.js';

/** Where a mover's samples come from. */
export interface Flight {
  /** The sample at `tick`, given the one before it. Called once per tick, in order. */
  advance(from: Ship, tick: number): Ship;
}

/** The computer pilot, lapping a course. */
export class PilotedFlight implements Flight {
  targetsReached = 0;

  constructor(
    private readonly course: readonly Vector[],
    private readonly limits: Limits,
  ) {}

  get target(): Vector {
    return this.course[this.targetsReached % this.course.length];
  }

  advance(from: Ship): Ship {
    if (length(subtract(this.target, positionOf(from))) <= TARGET_RADIUS) this.targetsReached++;
    return stepped(from, steer(from, this.target, this.limits), this.limits);
  }
}
