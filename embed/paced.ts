import type { Effect, Event, Machine } from '../peer/machine.js';
import type { Flight } from '../games/race/physics/flight.js';
import type { Ship } from '../games/race/physics/ship.js';
import type { Match } from '../protocol/match.js';

/** The samples that the game has handed over, until the peer asks for them. */
export class HandedFlight implements Flight {
  lastTick = 0;
  private readonly waiting = new Map<number, Ship>();

  constructor(public last: Ship) {}

  add(ship: Ship): void {
    this.waiting.set(++this.lastTick, (this.last = ship));
  }

  advance(_: Ship, tick: number): Ship {
    const ship = this.waiting.get(tick);
    if (!ship) throw new Error(`tick ${tick} was asked for before the game had handed it over`);
    this.waiting.delete(tick);
    return ship;
  }
}

/** One of the peer's alarms that makes it sign samples, up to `tick`. */
class Cue {
  constructor(
    readonly alarm: unknown,
    readonly tick: number,
  ) {}
}

/**
 * Holds a peer's alarms back until the game has caught up with them. A sample made up in its place
 * could break the rules, and a late one cannot.
 */
export class Paced implements Machine {
  private held: Event[] = [];

  constructor(
    private readonly peer: Machine,
    private readonly match: Match,
    /** The last tick that an alarm may need. */
    private readonly readyTick: () => number,
  ) {}

  get waiting(): boolean {
    return this.held.length > 0;
  }

  /** The events that were held back, to be handled again. */
  release(): Event[] {
    return this.held.splice(0);
  }

  handle(event: Event, nowMs: number): Effect[] {
    if (event.type !== 'timer' || !(event.alarm instanceof Cue)) return this.pass(event, nowMs);
    const { alarm, tick } = event.alarm;
    const readyTick = this.readyTick();
    if (tick > readyTick) {
      this.held.push(event);
      return [];
    }
    // An update is of the newest tick by the clock, so its clock must not pass the game's.
    const latestMs = alarm === 'update' ? this.match.schedule.tickMs(readyTick) : Infinity;
    return this.pass({ type: 'timer', alarm }, Math.min(nowMs, latestMs));
  }

  private pass(event: Event, nowMs: number): Effect[] {
    const { ticks, tickRate } = this.match.rules;
    return this.peer.handle(event, nowMs).map((effect) => {
      if (effect.type !== 'timer' || (effect.alarm !== 'epoch' && effect.alarm !== 'update'))
        return effect;
      const tick = Math.min(ticks, Math.round((effect.atMs * tickRate) / 1000));
      return { ...effect, alarm: new Cue(effect.alarm, tick) };
    });
  }
}
