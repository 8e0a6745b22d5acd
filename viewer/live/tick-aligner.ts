// Peers fly their ticks at different times, most often an epoch at once. This lines them up again.
import { isRace, type AnyMatch } from '../../games/open.js';
import { Lap } from '../../games/race/physics/flight.js';
import type { Ship } from '../../games/race/physics/ship.js';
import { firstShipOf } from '../../sim/play/trail.js';
import { Snapshot } from './frame-buffer.js';

interface ShipQueue {
  /** The sample that was last shown. `tick` is its tick. */
  ship: Ship;
  tick: number;
  /** The later samples, which are not shown yet. */
  waiting: { ship: Ship; score?: number }[];
  /** The race's score follows from the lap. */
  lap?: Lap;
  score?: number;
}

export class TickAligner {
  private readonly queues: ShipQueue[];

  constructor(
    private readonly match: AnyMatch,
    /** Whether the peer has been ejected, or has left before the tick. */
    private readonly isOut: (peer: number, tick: number) => boolean,
  ) {
    this.queues = match.everyone.map((peer) => ({
      ship: firstShipOf(match, peer),
      tick: match.startTickOf(peer),
      waiting: [],
      lap: isRace(match) && match.game.scored ? new Lap(match.game.course(peer)) : undefined,
    }));
  }

  flown(peer: number, tick: number, ship: Ship, score?: number): void {
    const queue = this.queues[peer];
    if (tick === queue.tick + queue.waiting.length + 1) queue.waiting.push({ ship, score });
  }

  /** Whether a ship that has kept up so far has yet to fly `tick`. */
  lacks(tick: number): boolean {
    return this.queues.some(
      (queue, peer) =>
        queue.tick === tick - 1 && queue.waiting.length === 0 && this.mustFly(peer, tick),
    );
  }

  /** Call this in order of tick. A ship that is behind stays where it was last. */
  snapshot(tick: number): Snapshot {
    const states = this.queues.map((queue, peer) => {
      for (const { ship, score } of queue.waiting.splice(0, tick - queue.tick)) {
        queue.lap?.pass(queue.ship);
        [queue.ship, queue.score] = [ship, score];
        queue.tick++;
      }
      const behind = queue.tick < tick;
      const flying = behind ? this.mustFly(peer, tick) : tick >= this.match.startTickOf(peer);
      const targets = queue.lap?.targetsReached ?? queue.score ?? 0;
      return { ship: queue.ship, targets, flying, behind };
    });
    return new Snapshot(tick, states);
  }

  private mustFly(peer: number, tick: number): boolean {
    return tick <= this.match.lastTickOf(peer) && !this.isOut(peer, tick);
  }
}
