// What cheating wins in the race, from the harness's own record of the flights.
import type { Around } from '../../games/race/physics/around.js';
import { Lap, type Flight } from '../../games/race/physics/flight.js';
import type { Ship } from '../../games/race/physics/ship.js';
import type { Vector } from '../../games/race/physics/vector.js';
import { isHonest } from '../participants/participants.js';
import type { Fraction } from './metrics.js';
import type { Played } from '../play/play.js';
import type { Verdict } from './verdicts.js';

/** What a ship touched, and when it reached each target. */
export interface Log {
  lastTick: number;
  contacts: number;
  targetsReached: number;
  arrivals: number[];
}

export class FlightLog implements Log {
  lastTick = 0;
  /** A touch that goes on from one tick to the next is one contact. */
  contacts = 0;
  private touching: unknown[] = [];
  readonly arrivals: number[] = [];
  private readonly lap: Lap;

  constructor(course: readonly Vector[]) {
    this.lap = new Lap(course);
  }

  get targetsReached(): number {
    return this.lap.targetsReached;
  }

  /** `flight`, with each of its ticks entered. */
  around(flight: Flight): Flight {
    return {
      advance: (from, tick, around) => {
        this.enter(from, tick, around);
        return flight.advance(from, tick, around);
      },
    };
  }

  enter(from: Ship, tick: number, around?: Around): void {
    if (around) this.meet(around);
    if (this.lap.pass(from)) this.arrivals.push(tick);
    this.lastTick = tick;
  }

  private meet({ touched }: Around): void {
    const ids = touched.map(({ id }) => id);
    this.contacts += ids.filter((id) => !this.touching.includes(id)).length;
    this.touching = ids;
  }
}

/** A target counts at the tick after the ship is within it, so the first tick earns none. */
function targetsBetween({ arrivals }: Log, firstTick: number, lastTick: number): number {
  return arrivals.filter((tick) => tick > firstTick && tick <= lastTick).length;
}

type Gains = Record<'cheater_targets' | 'honest_targets' | 'cheating_gain', Fraction>;

/** Each cheater from its first cheat to its conviction, beside the honest peers over the same ticks. */
export function gainsOf(
  { participants, players, match }: Played,
  verdicts: readonly Verdict[],
): Gains {
  const tickAt = (ms: number): number => Math.floor((ms * match.rules.tickRate) / 1000 + 1e-6);
  const honest = players.flatMap(({ flightLog }, peer) =>
    flightLog && isHonest(participants.roster[peer]) ? [flightLog] : [],
  );
  let [cheaters, theirs, fair] = [0, 0, 0];
  verdicts.forEach(({ cheatedMs, convictedMs = Infinity }, peer) => {
    const { flightLog } = players[peer];
    if (!flightLog || cheatedMs === undefined) return;
    const [first, last] = [tickAt(cheatedMs), Math.min(tickAt(convictedMs), flightLog.lastTick)];
    // One that was ejected, or crashed for good, would make the honest look slow.
    const rivals = honest.filter(({ lastTick }) => lastTick >= last);
    if (last < first || rivals.length === 0) return;
    cheaters++;
    theirs += targetsBetween(flightLog, first, last);
    fair +=
      rivals.reduce((sum, rival) => sum + targetsBetween(rival, first, last), 0) / rivals.length;
  });
  return {
    cheater_targets: { part: theirs, whole: cheaters },
    honest_targets: { part: fair, whole: cheaters },
    cheating_gain: { part: theirs, whole: fair },
  };
}
