// A player of the race: its pilot, track or person, and the cheat that may change its flight.
import { RaceMover } from '../../games/race/mover.js';
import { pushed } from '../../games/race/physics/around.js';
import type { Ship } from '../../games/race/physics/ship.js';
import type { RaceMatch } from '../../games/race/race.js';
import { cheatingFlight, citing } from '../adversaries/cheating.js';
import { racePrediction, raceSimulation } from '../baselines/race-simulation.js';
import type { Predicting } from '../baselines/simulation.js';
import { watched } from '../play/watcher.js';
import type { WorldStepper } from '../play/world-stepper.js';
import { FlightLog } from '../score/flight-log.js';
import { ownFlight } from './flights.js';
import { humanFlight } from './human-input.js';
import type { OwnMovement, OwnMovementParts } from './own-movement.js';

export function raceMovement(parts: OwnMovementParts<RaceMatch>): OwnMovement {
  const { participants, participant, adversary, cheat, recording, watcher, world } = parts;
  const { match } = adversary;
  const self = participant.identity.index;
  const humanInput = watcher?.humanInputs.get(self);
  const { flight: own, pilot } = humanInput
    ? humanFlight(participants, participant, adversary, humanInput)
    : ownFlight(participant, adversary, recording);
  let flight = cheat ? cheatingFlight(own, cheat, adversary) : own;
  if (recording) flight = recording.around(flight);
  if (watcher) flight = watched(flight, self, watcher);
  const flightLog = pilot && new FlightLog(match.game.course(self));
  // Among surroundings a prediction can be wrong, so the flight log is of what was really flown.
  if (flightLog && !(parts.authoritative && match.game.surroundings))
    flight = flightLog.around(flight);
  return {
    flightLog,
    moverFor(context) {
      const ship = (): object => ({ ship: mover.ship, targetsReached: pilot!.targetsReached });
      const mover: RaceMover = new RaceMover(
        match,
        self,
        flight,
        citing(context, cheat, adversary, ship),
      );
      return mover;
    },
    predicting: () => ({
      simulation: raceSimulation(match),
      prediction: racePrediction(match, self, flight, pilot!),
      meet: world && meetingIn(world, self, flightLog!),
    }),
  };
}

function meetingIn(world: WorldStepper, self: number, log: FlightLog): Predicting<Ship>['meet'] {
  return async (tick, ships) => {
    const arounds = await world.meet(tick, ships);
    // After a crash, it plays earlier ticks again.
    if (tick > log.lastTick) log.record(ships[self], tick, arounds[self]);
    return ships.map((ship, mover) => pushed(ship, arounds[mover].push));
  };
}
