import { pushed, type Around } from './around.js';
import { reaches } from './course.js';
import type { Limits } from './limits.js';
import { steer } from './pilot.js';
import type { Ship } from './ship.js';
import { stepped } from './step.js';
import type { Vector } from './vector.js';

/** Where a mover's samples come from. */
export interface Flight {
  /** The last tick that it can give yet, where it must wait for its samples. */
  readonly readyTick?: number;
  /** The sample at `tick`, given the one before it. Called once per tick, in order. `around` is
   * given where there are wells, asteroids or collisions, and the sample then carries its push. */
  advance(from: Ship, tick: number, around?: Around): Ship;
}

/** How far round its course a ship has come. */
export class Lap {
  /** The ticks at which it reached a target, of those that `pass` was told. */
  readonly arrivals: number[] = [];

  constructor(
    private readonly course: readonly Vector[],
    public targetsReached = 0,
  ) {}

  get target(): Vector {
    return this.course[this.targetsReached % this.course.length];
  }

  /**
   * Call it as each tick starts. True if the ship has reached its target. A `tick` that is flown
   * again, as after a crash, counts once.
   */
  pass(from: Ship, tick?: number): boolean {
    const { arrivals } = this;
    while (tick !== undefined && arrivals.length > 0 && arrivals.at(-1)! >= tick) {
      arrivals.pop();
      this.targetsReached--;
    }
    if (!reaches(from, this.target)) return false;
    this.targetsReached++;
    if (tick !== undefined) arrivals.push(tick);
    return true;
  }
}

/** The computer pilot, lapping a course. */
export class PilotedFlight extends Lap implements Flight {
  constructor(
    course: readonly Vector[],
    protected readonly limits: Limits,
  ) {
    super(course);
  }

  advance(from: Ship, tick?: number, around?: Around): Ship {
    this.pass(from, tick);
    const start = pushed(from, around?.push);
    const ship = stepped(start, this.controls(start, around), this.limits);
    if (around) ship.push = around.push;
    return ship;
  }

  protected controls(ship: Ship, around?: Around): number {
    return steer(ship, this.target, this.limits, around);
  }
}
