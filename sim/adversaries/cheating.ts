// Applies a cheat from the table to an honest peer's flight, citations and messages.
import { pushed } from '../../games/race/physics/around.js';
import { samePush } from '../../games/race/physics/body.js';
import { PilotedFlight, type Flight } from '../../games/race/physics/flight.js';
import {
  copyOf,
  legalControls,
  positionOf,
  sameShip,
  velocityOf,
} from '../../games/race/physics/ship.js';
import { stepped } from '../../games/race/physics/step.js';
import { add } from '../../games/race/physics/vector.js';
import type { Machine } from '../../peer/machine.js';
import type { MoverContext } from '../../peer/mover.js';
import { behaviourOf, hides, type Cheater } from './cheats.js';
import { cueFor, isOn, type AdversaryContext, type RaceAdversary } from './context.js';
import { cheatName } from './custom.js';
import { hiding, neverSelfAccusing } from './hiding.js';
import { intercept } from './intercept.js';
import type { Outset } from './phantom.js';
import { Tamperer } from './tamperer.js';

/** `flight`, with the cheat in it. The same flight, if the cheat is not one of movement. */
export function cheatingFlight(
  flight: Flight,
  cheater: Cheater,
  adversary: RaceAdversary,
  cue = cueFor(cheater, adversary),
): Flight {
  const { move, ready } = behaviourOf(cheater);
  const edit = move?.(cheater, adversary);
  if (!edit) return flight;
  const { match, identity } = adversary;
  const limits = match.game.limitsOf(identity.index);
  return {
    advance(before, tick, around) {
      const honest = flight.advance(before, tick, around);
      if (ready?.(cheater, around) === false || !cue(tick)) return honest;
      const piloted = flight instanceof PilotedFlight;
      const target = piloted ? flight.target : add(positionOf(honest), velocityOf(honest));
      const from = pushed(before, around?.push);
      const edited = edit({ tick, from, before, around, honest, limits, target });
      // A copy has the shape of every other ship, so that one cheater does not slow all the physics.
      const ship = copyOf(edited, edited.push ?? around?.push);
      // A cheat that changed nothing, such as a boost with the engine off, did not happen.
      const legal = piloted ? stepped(from, ship.controls, limits) : honest;
      if (
        !sameShip(ship, legal) ||
        !legalControls(ship.controls) ||
        (around && !samePush(ship.push, around.push))
      ) {
        adversary.record({
          kind: 'cheat',
          what: cheatName(cheater),
          atMs: match.schedule.tickMs(tick),
          segment: match.schedule.epochOf(tick),
        });
      }
      return ship;
    },
  };
}

/** `context`, in which a cheater cites only what its cheat chooses. `own` tells that of its ship, in the race. */
export function citing(
  context: MoverContext,
  cheater: Cheater | undefined,
  adversary: AdversaryContext,
  own?: () => Partial<Outset>,
): MoverContext {
  const cite = cheater && behaviourOf(cheater).cite;
  if (!cite) return context;
  const { schedule, game } = adversary.match;
  return {
    ...context,
    citable(citedEpoch) {
      const [held, epoch] = [context.citable!(citedEpoch), citedEpoch + game.citationLag!];
      const tick = schedule.firstTick(epoch);
      if (!isOn(cheater, adversary, tick)) return held;
      const cited = cite(held, { ...own?.(), epoch }, adversary);
      if (cited.length < held.length)
        adversary.record({ kind: 'mischief', what: cheater.cheat, atMs: schedule.tickMs(tick) });
      return cited;
    },
  };
}

/** One life of the cheater's peer. The same machine, if the cheat leaves its timers alone. */
export function retimed(machine: Machine, cheater: Cheater, adversary: AdversaryContext): Machine {
  const interceptor = behaviourOf(cheater).retime?.(cheater, adversary);
  return interceptor ? intercept(machine, interceptor) : machine;
}

/** `machine`, with the cheat around it. Unless `refereed`, it is the client of a trusted node. */
export function cheatingMachine(
  machine: Machine,
  cheater: Cheater,
  adversary: AdversaryContext,
  refereed: boolean,
): Machine {
  // Made for every cheat: it draws from the adversary's random stream, on which seeded results depend.
  const tamperer = new Tamperer(cheater, adversary);
  const interceptors = [
    neverSelfAccusing(adversary),
    behaviourOf(cheater).tamper?.(tamperer, cheater),
    hides(cheater) ? hiding(tamperer, refereed) : undefined,
  ];
  return interceptors.filter((one) => one !== undefined).reduce(intercept, machine);
}
