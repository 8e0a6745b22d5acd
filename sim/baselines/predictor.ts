import { Neighbourhood } from '../../games/race/neighbourhood.js';
import { pushed, type Around } from '../../games/race/physics/around.js';
import type { Lap } from '../../games/race/physics/flight.js';
import type { Ship } from '../../games/race/physics/ship.js';
import { stepped } from '../../games/race/physics/step.js';
import type { RaceMatch } from '../../games/race/race.js';
import type { ShipUpdate } from '../../games/race/ship-update.js';

/** How an authoritative server's client foresees its own ship among surroundings. */
export interface Predictor {
  around(from: Ship, tick: number): Around;
  /** Where `controls` take the ship from the server's state. Undefined keeps the prediction as it is. */
  correct(state: ShipUpdate, targetsReached: number, controls: number[]): ShipUpdate | undefined;
}

/** It foresees wells and asteroids exactly, and leaves other ships to the server. `lap` is its pilot's. */
export function predictorFor(match: RaceMatch, self: number, lap: Lap): Predictor {
  const limits = match.game.limitsOf(self);
  const alone = new Neighbourhood(match, match.game.surroundings!, self, () => []);
  return {
    around: (from, tick) => alone.around(from, tick),
    correct({ tick, ship }, targetsReached, controls) {
      lap.targetsReached = targetsReached;
      for (const control of controls) {
        lap.pass(ship);
        ship = stepped(pushed(ship, alone.around(ship, ++tick).push), control, limits);
      }
      return { mover: self, tick, ship };
    },
  };
}
