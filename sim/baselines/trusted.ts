import type { RaceMatch } from '../../games/race/race.js';
import type { Machine } from '../../peer/machine.js';
import type { Stored } from '../../peer/store.js';
import {
  acquittingPhysics,
  acquittingReferee,
  framingPhysics,
  framingServer,
  type ServerAdversary,
} from '../adversaries/trusted.js';
import type { Player } from '../participants/assemble.js';
import { cadenceOf, colludersIn } from '../participants/participants.js';
import { crashing, serverOutage } from '../play/faults.js';
import type { Lockstep } from '../play/lockstep.js';
import type { MatchSetup } from '../play/setup.js';
import { AuthoritativeServer } from './authoritative-server.js';
import { honestPhysics } from './authority.js';
import { behindProxies, proxyFor } from './routes.js';
import { Server } from './server.js';
import { WorldServer } from './world-server.js';

/** A baseline's trusted node, with whatever the scenario has in store for it, and then its proxies. */
export function assembleTrusted(
  setup: MatchSetup,
  players: readonly Player[],
  match: RaceMatch,
  world?: Lockstep,
): Machine[] {
  const { participants, architecture, layout, truth } = setup;
  const { lie } = participants.scenario.server;
  let clockMs = 0;
  let lied = false;
  const adversary: ServerAdversary = {
    colluders: colludersIn(participants),
    record() {
      if (!lied) truth.record({ kind: 'lie', peer: match.peers, what: lie, atMs: clockMs });
      lied = true;
    },
  };

  const simulator = (stored?: Stored): Machine => {
    let physics = honestPhysics(match);
    if (lie === 'acquit')
      physics = acquittingPhysics(physics, (mover) => players[mover].claims, adversary);
    if (lie === 'frame') physics = framingPhysics(physics, adversary);
    if (!match.game.surroundings) return new AuthoritativeServer(match, physics, stored);
    return new WorldServer({
      match,
      physics,
      world: world!,
      cadence: cadenceOf(participants.scenario),
      witness: ({ mover, tick, ship }, around) =>
        players[mover].flightLog?.enter(ship, tick + 1, around),
      stored,
    });
  };
  const checker = (stored?: Stored): Machine => {
    const server = new Server({
      match,
      gossip: layout.overlay.gossip,
      cadence: cadenceOf(participants.scenario),
      Judge: lie === 'acquit' ? acquittingReferee(adversary) : undefined,
      stored,
    });
    return lie === 'frame' ? framingServer(server, adversary) : server;
  };
  const boot = architecture === 'authoritative' ? simulator : checker;
  const outage = serverOutage(participants.scenario, setup.horizonMs);
  const node = outage ? crashing(boot, [outage]) : boot();
  const machine: Machine = { handle: (event, nowMs) => node.handle(event, (clockMs = nowMs)) };

  const proxies = layout.served.slice(1).map(() => proxyFor(match.peers));
  return proxies.length > 0 ? [behindProxies(machine, layout.gateways!), ...proxies] : [machine];
}
