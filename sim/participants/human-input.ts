// A person's ship. The sticks ask for a velocity, and the ship's own thrusters, within the rules, reach it.
import type { Around } from '../../games/race/physics/around.js';
import { FINE_METRE } from '../../games/race/physics/fixed.js';
import { PilotedFlight, type Flight } from '../../games/race/physics/flight.js';
import { cruise } from '../../games/race/physics/pilot.js';
import { positionOf, type Ship } from '../../games/race/physics/ship.js';
import { length, scale, subtract, type Vector } from '../../games/race/physics/vector.js';
import { cheatingFlight } from '../adversaries/cheating.js';
import type { Cheater } from '../adversaries/cheats.js';
import type { AdversaryContext, RaceAdversary } from '../adversaries/context.js';
import { turnCheater } from './flights.js';
import type { Participant, Participants } from './participants.js';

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
export class HumanInput {
  /** While unset, the computer flies. */
  sticks?: Sticks;
  /** Set until the next tick, which is then a cheat. */
  cheatPressed = false;
  /** Where `forward` is: radians anticlockwise from +x. The computer keeps it on the next target. */
  heading = 0;
  /** Whether a person has affected any tick. */
  used = false;
}

class HumanFlight extends PilotedFlight {
  constructor(
    { match, identity: { index } }: RaceAdversary,
    private readonly humanInput: HumanInput,
  ) {
    super(match.game.course(index), match.game.limitsOf(index));
  }

  protected override controls(ship: Ship, around?: Around): number {
    const { humanInput, limits } = this;
    const mostTurn = TURN_RAD_PER_S / limits.tickRate;
    if (!humanInput.sticks) {
      const [x, y] = subtract(this.target, positionOf(ship));
      const off = Math.atan2(y, x) - humanInput.heading;
      const turn = Math.atan2(Math.sin(off), Math.cos(off));
      humanInput.heading += Math.max(-mostTurn, Math.min(mostTurn, turn));
      return super.controls(ship, around);
    }
    const { right, forward, up, turn } = humanInput.sticks;
    humanInput.used = true;
    humanInput.heading -= turn * mostTurn;
    const [cos, sin] = [Math.cos(humanInput.heading), Math.sin(humanInput.heading)];
    const way: Vector = [forward * cos + right * sin, forward * sin - right * cos, up];
    const speed = (TOP_SPEED_M_PER_S / limits.tickRate) * FINE_METRE;
    return cruise(ship, scale(way, speed / Math.max(1, length(way))), limits, around);
  }
}

/** The peer is honest up to the first tick that the button really changes. */
export function humanFlight(
  participants: Participants,
  participant: Participant,
  adversary: RaceAdversary,
  humanInput: HumanInput,
): { flight: Flight; pilot: PilotedFlight } {
  const pilot = new HumanFlight(adversary, humanInput);
  const record: AdversaryContext['record'] = (misbehaviour) => {
    humanInput.used = true;
    turnCheater(participants, participant, BUTTON);
    adversary.record(misbehaviour);
  };
  const pressed = (): boolean => {
    const { cheatPressed } = humanInput;
    humanInput.cheatPressed = false;
    return cheatPressed;
  };
  return { flight: cheatingFlight(pilot, BUTTON, { ...adversary, record }, pressed), pilot };
}
