import type { Flight } from '../race/physics/flight.js';
import type { Ship } from '../race/physics/ship.js';

/** Queues the samples that a user's game supplies, until the peer asks for them. */
export class QueuedFlight implements Flight {
  readyTick = 0;
  private readonly waiting = new Map<number, Ship>();

  constructor(public last: Ship) {}

  add(ship: Ship): void {
    this.waiting.set(++this.readyTick, (this.last = ship));
  }

  advance(_: Ship, tick: number): Ship {
    const ship = this.waiting.get(tick);
    if (!ship) throw new Error(`tick ${tick} was asked for before the game had handed it over`);
    this.waiting.delete(tick);
    return ship;
  }
}
