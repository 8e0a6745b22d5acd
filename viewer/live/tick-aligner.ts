// Peers fly their ticks at different times, most often an epoch at once. This lines them up again.
import { Lap } from '../../games/race/physics/flight.js';
import type { Ship } from '../../games/race/physics/ship.js';
import type { RaceMatch } from '../../games/race/race.js';
import { Still } from './frame-buffer.js';

interface Wake {
  /** The sample that was last shown, and its tick. */
  ship: Ship;
  tick: number;
  /** Those that follow it. */
  waiting: Ship[];
  lap?: Lap;
}

export class TickAligner {
  private readonly wakes: Wake[];

  constructor(
    private readonly match: RaceMatch,
    private readonly isEjected: (peer: number) => boolean,
  ) {
    this.wakes = match.members.map(({ track }, peer) => ({
      ship: match.game.spawn(peer),
      tick: 0,
      waiting: [],
      lap: track ? undefined : new Lap(match.game.course(peer)),
    }));
  }

  flown(peer: number, tick: number, ship: Ship): void {
    const wake = this.wakes[peer];
    if (tick === wake.tick + wake.waiting.length + 1) wake.waiting.push(ship);
  }

  /** Whether a ship that has kept up so far has yet to fly `tick`. */
  lacks(tick: number): boolean {
    return this.wakes.some(
      (wake, peer) => wake.tick === tick - 1 && wake.waiting.length === 0 && this.owes(peer, tick),
    );
  }

  /** Ask in order of tick. A ship that is behind stays where it was last. */
  still(tick: number): Still {
    const sightings = this.wakes.map((wake, peer) => {
      for (const ship of wake.waiting.splice(0, tick - wake.tick)) {
        wake.lap?.pass(wake.ship);
        wake.ship = ship;
        wake.tick++;
      }
      const behind = wake.tick < tick;
      const flying = !behind || this.owes(peer, tick);
      return { ship: wake.ship, targets: wake.lap?.targetsReached ?? 0, flying, behind };
    });
    return new Still(tick, sightings);
  }

  private owes(peer: number, tick: number): boolean {
    return tick <= this.match.ticksDue(peer) && !this.isEjected(peer);
  }
}
