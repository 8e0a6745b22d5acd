// The two kinds of trusted node, each honest or corrupt.
import type { Machine } from '../../peer/machine.js';
import {
  acquittingPhysics,
  acquittingReferee,
  framingPhysics,
  framingServer,
  type Claims,
  type ServerAdversary,
} from '../adversaries/trusted.js';
import type { Lockstep } from '../play/lockstep.js';
import { AuthoritativeServer } from './authoritative-server.js';
import { honestPhysics } from './authority.js';
import { Server } from './server.js';
import { WorldServer, type WorldServerParts } from './world-server.js';

export interface TrustedParts extends Omit<WorldServerParts, 'physics' | 'world'> {
  lie: 'none' | 'acquit' | 'frame';
  adversary: ServerAdversary;
  /** Given to a server that simulates, in a match with surroundings. */
  world?: Lockstep;
  claimsOf: (mover: number) => Claims | undefined;
}

/** Checks the segments that its clients sign. With `mesh`, it listens and relays nothing. */
export function checkingServer(parts: TrustedParts, { mesh }: { mesh: boolean }): Machine {
  const { lie, adversary } = parts;
  const Judge = lie === 'acquit' ? acquittingReferee(adversary) : undefined;
  const server = new Server({ ...parts, mesh, Judge });
  return lie === 'frame' ? framingServer(server, parts.match.schedule, adversary) : server;
}

/** Flies every ship itself, from its clients' controls. */
export function simulatingServer(parts: TrustedParts): Machine {
  const { match, lie, adversary, claimsOf, world } = parts;
  let physics = honestPhysics(match);
  if (lie === 'acquit') physics = acquittingPhysics(physics, claimsOf, adversary);
  if (lie === 'frame') physics = framingPhysics(physics, adversary);
  return match.game.surroundings
    ? new WorldServer({ ...parts, physics, world: world! })
    : new AuthoritativeServer({ ...parts, physics });
}
