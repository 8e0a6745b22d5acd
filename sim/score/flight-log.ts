import type { Around } from '../../games/race/physics/around.js';
import { Lap, type Flight } from '../../games/race/physics/flight.js';
import type { Ship } from '../../games/race/physics/ship.js';
import type { Vector } from '../../games/race/physics/vector.js';

/** What a ship touched, and when it reached each target. */
export interface FlightSummary {
  lastTick: number;
  contacts: number;
  targetsReached: number;
  arrivals: number[];
}

export class FlightLog implements FlightSummary {
  lastTick = 0;
  /** A touch that goes on from one tick to the next is one contact. */
  contacts = 0;
  private touching: unknown[] = [];
  private readonly lap: Lap;

  constructor(course: readonly Vector[]) {
    this.lap = new Lap(course);
  }

  get targetsReached(): number {
    return this.lap.targetsReached;
  }

  get arrivals(): number[] {
    return this.lap.arrivals;
  }

  /** `flight`, with each of its ticks recorded. */
  around(flight: Flight): Flight {
    return {
      advance: (from, tick, around) => {
        this.record(from, tick, around);
        return flight.advance(from, tick, around);
      },
    };
  }

  record(from: Ship, tick: number, around?: Around): void {
    if (around && tick > this.lastTick) this.countContacts(around);
    this.lap.pass(from, tick);
    this.lastTick = tick;
  }

  private countContacts({ touched }: Around): void {
    const ids = touched.map(({ id }) => id);
    this.contacts += ids.filter((id) => !this.touching.includes(id)).length;
    this.touching = ids;
  }
}
