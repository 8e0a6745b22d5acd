import { clamp, FINE_BITS, METRE } from '../race/physics/fixed.js';
import type { Flight } from '../race/physics/flight.js';
import { gravityOf, type Limits } from '../race/physics/limits.js';
import type { Ship } from '../race/physics/ship.js';
import { perAxis, subtract, type Vector } from '../race/physics/vector.js';
import type { Track } from '../race/generated/race.js';

/** Flies a recorded path. It moves by the path's steps, so the offset of a cheat's jump persists. */
export class TrackFlight implements Flight {
  /** `path` is in metres, a position for each tick. */
  constructor(
    private readonly path: readonly Vector[],
    private readonly limits: Limits,
  ) {}

  /** For the charter: its length, and the velocity from which its first tick needs no thrust. */
  get track(): Track {
    const [vx, vy, vz] = subtract(this.velocity(this.stepTo(1)), gravityOf(this.limits));
    return { ticks: this.path.length - 1, vx, vy, vz };
  }

  advance(from: Ship, tick: number): Ship {
    const [dx, dy, dz] = this.stepTo(tick);
    const [vx, vy, vz] = this.velocity([dx, dy, dz]);
    return {
      ...from,
      px: (from.px + dx) | 0,
      py: (from.py + dy) | 0,
      pz: (from.pz + dz) | 0,
      vx,
      vy,
      vz,
    };
  }

  private stepTo(tick: number): Vector {
    const onGrid = (at: number, axis: number): number => Math.round(this.path[at][axis] * METRE);
    return perAxis((axis) => onGrid(tick, axis) - onGrid(tick - 1, axis));
  }

  private velocity(step: Vector): Vector {
    return perAxis((axis) => clamp(step[axis] * (1 << FINE_BITS), this.limits.topSpeed));
  }
}
