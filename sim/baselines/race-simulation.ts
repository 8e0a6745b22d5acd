// The race under an authoritative server.
import { BitReader, BitWriter } from '../../games/race/bits.js';
import { scoreAfter } from '../../games/race/claim.js';
import { Neighbourhood } from '../../games/race/neighbourhood.js';
import { pushed } from '../../games/race/physics/around.js';
import type { Flight, Lap } from '../../games/race/physics/flight.js';
import { legalControls, positionOf, type Ship } from '../../games/race/physics/ship.js';
import { stepped } from '../../games/race/physics/step.js';
import type { RaceMatch } from '../../games/race/race.js';
import { readShips, writeShips } from '../../games/race/samples.js';
import { readControls, writeControls } from '../../games/race/segment.js';
import type { Prediction, Simulation } from './simulation.js';

export function raceSimulation({ game }: RaceMatch): Simulation<Ship, number> {
  return {
    spawn: (mover) => game.spawn(mover),
    step: ({ mover, state }, controls) =>
      legalControls(controls) ? stepped(state, controls, game.limitsOf(mover)) : undefined,
    idle: ({ mover, state }) => stepped(state, 0, game.limitsOf(mover)),
    // A target counts as the tick starts.
    played: (before, { mover, tick, state }) =>
      scoreAfter(before, game.course(mover), [state], tick + 1),
    positionOf,
    save: (ship) => writeShips([ship]),
    restore: (bytes) => readShips(bytes)[0],
    show: (ship) => writeShips([ship]),
    // As tightly as a peer's are in its segments.
    pack(controls) {
      const bits = new BitWriter();
      bits.list([controls.length]);
      writeControls(bits, 0, controls);
      return bits.finish();
    },
    unpack(bytes, most) {
      const bits = new BitReader(bytes);
      const [count] = bits.list(1);
      // Every control takes at least a bit, which bounds what a false count can allocate.
      if (count < 0 || count > Math.min(most, 8 * bytes.length)) return undefined;
      const controls = [...readControls(bits, 0, count)];
      return bits.complete ? controls : undefined;
    },
  };
}

/**
 * In empty space the same physics makes a prediction exact. Elsewhere it foresees wells and asteroids,
 * and leaves other ships to the server. `lap` is its pilot's.
 */
export function racePrediction(
  match: RaceMatch,
  self: number,
  flight: Flight,
  lap: Lap,
): Prediction<Ship, number> {
  const { surroundings } = match.game;
  const alone = surroundings && new Neighbourhood(match, surroundings, self, () => []);
  const advance: Prediction<Ship, number>['advance'] = ({ tick, state: from }) => {
    const state = flight.advance(from, tick + 1, alone?.around(from, tick + 1));
    return { state, input: state.controls };
  };
  if (!alone) return { advance };
  return {
    advance,
    hurried: true,
    correct({ tick, state, targetsReached }, controls) {
      let [ship] = readShips(state);
      lap.targetsReached = targetsReached;
      for (const control of controls) {
        lap.pass(ship);
        const from = pushed(ship, alone.around(ship, ++tick).push);
        ship = stepped(from, control, match.game.limitsOf(self));
      }
      return { mover: self, tick, state: ship };
    },
  };
}
