// The two kinds of trusted node, each honest or corrupt.
import { isRace, type AnyMatch } from '../../games/open.js';
import type { Machine } from '../../peer/machine.js';
import {
  acquittingPhysics,
  acquittingReferee,
  framingPhysics,
  framingServer,
  type Claims,
  type ServerAdversary,
} from '../adversaries/trusted.js';
import type { WorldStepper } from '../play/world-stepper.js';
import { AuthoritativeServer } from './authoritative-server.js';
import { moduleSimulation } from './module-simulation.js';
import { raceSimulation } from './race-simulation.js';
import { Server } from './server.js';
import type { Simulation } from './simulation.js';
import { WorldServer, type WorldServerParts } from './world-server.js';

export interface TrustedParts extends Omit<WorldServerParts, 'simulation' | 'world'> {
  match: AnyMatch;
  lie: 'none' | 'acquit' | 'frame';
  adversary: ServerAdversary;
  /** Given to a server that simulates, in a match with surroundings. */
  world?: WorldStepper;
  claimsOf: (mover: number) => Claims | undefined;
}

/** Checks the segments that its clients sign. With `mesh`, it listens and relays nothing. */
export function checkingServer(parts: TrustedParts, { mesh }: { mesh: boolean }): Machine {
  const { lie, adversary } = parts;
  const Judge = lie === 'acquit' ? acquittingReferee(adversary) : undefined;
  const server = new Server({ ...parts, mesh, Judge });
  return lie === 'frame' ? framingServer(server, parts.match.schedule, adversary) : server;
}

/** Plays every player itself, from its clients' inputs. */
export function simulatingServer(parts: TrustedParts): Machine {
  const { match, world } = parts;
  if (!isRace(match))
    return new AuthoritativeServer({
      ...parts,
      simulation: corrupt(moduleSimulation(match), parts),
    });
  const simulation = corrupt(raceSimulation(match), parts);
  return match.game.surroundings
    ? new WorldServer({ ...parts, simulation, world: world! })
    : new AuthoritativeServer({ ...parts, simulation });
}

function corrupt<State, Input>(
  honest: Simulation<State, Input>,
  { lie, claimsOf, adversary }: TrustedParts,
): Simulation<State, Input> {
  if (lie === 'acquit') return { ...honest, step: acquittingPhysics(honest, claimsOf, adversary) };
  return lie === 'frame' ? { ...honest, step: framingPhysics(honest, adversary) } : honest;
}
