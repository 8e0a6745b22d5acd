// A person's ship. The sticks ask for a velocity, and the ship's own thrusters, within the rules, reach it.
import type { Around } from '../physics/around.js';
import { FINE_METRE } from '../physics/fixed.js';
import { PilotedFlight, type Flight } from '../physics/flight.js';
import { cruise } from '../physics/pilot.js';
import { positionOf, type Ship } from '../physics/ship.js';
import { length, scale, subtract, type Vector } from '../physics/vector.js';
import { cheatingFlight } from './adversaries/movement.js';
import type { Plot } from './adversaries/plot.js';
import type { Actor, Cast } from './cast.js';
import { turnCheater } from './flights.js';
import type { Cheater } from './scenario/adversaries.js';

const TOP_SPEED_M_PER_S = 30;
const TURN_RAD_PER_S = 1.8;
/** What the cheat button does. The press is its cue, in place of `start` and `every`. */
const BUTTON: Cheater = {
  cheat: 'teleport',
  distance: 20,
  count: 1,
  start: 0,
  every: 'once',
  when: 'always',
};

/** Each from −1 to 1. */
export type Sticks = Record<'right' | 'forward' | 'up' | 'turn', number>;

/** What a person holds, and what the ship reads as each tick is flown. */
export class Helm {
  /** While unset, the computer flies. */
  sticks?: Sticks;
  /** Until the next tick, which is then a cheat. */
  cheatPressed = false;
  /** Where `forward` is: radians anticlockwise from +x. The computer keeps it on the next target. */
  heading = 0;
  /** Whether a person has had a hand in any tick. */
  used = false;
}

class HelmedFlight extends PilotedFlight {
  constructor(
    { match, identity: { index } }: Plot,
    private readonly helm: Helm,
  ) {
    super(match.course(index), match.members[index].limits);
  }

  protected override controls(ship: Ship, around?: Around): number {
    const { helm, limits } = this;
    const mostTurn = TURN_RAD_PER_S / limits.tickRate;
    if (!helm.sticks) {
      const [x, y] = subtract(this.target, positionOf(ship));
      const off = Math.atan2(y, x) - helm.heading;
      const turn = Math.atan2(Math.sin(off), Math.cos(off));
      helm.heading += Math.max(-mostTurn, Math.min(mostTurn, turn));
      return super.controls(ship, around);
    }
    const { right, forward, up, turn } = helm.sticks;
    helm.used = true;
    helm.heading -= turn * mostTurn;
    const [cos, sin] = [Math.cos(helm.heading), Math.sin(helm.heading)];
    const way: Vector = [forward * cos + right * sin, forward * sin - right * cos, up];
    const speed = (TOP_SPEED_M_PER_S / limits.tickRate) * FINE_METRE;
    return cruise(ship, scale(way, speed / Math.max(1, length(way))), limits, around);
  }
}

/** The peer is honest up to the first tick that the button really changes. */
export function humanFlight(
  cast: Cast,
  actor: Actor,
  plot: Plot,
  helm: Helm,
): { flight: Flight; pilot: PilotedFlight } {
  const pilot = new HelmedFlight(plot, helm);
  const confess: Plot['confess'] = (deed) => {
    helm.used = true;
    turnCheater(cast, actor, BUTTON);
    plot.confess(deed);
  };
  const pressed = (): boolean => {
    const { cheatPressed } = helm;
    helm.cheatPressed = false;
    return cheatPressed;
  };
  return { flight: cheatingFlight(pilot, BUTTON, { ...plot, confess }, pressed), pilot };
}
