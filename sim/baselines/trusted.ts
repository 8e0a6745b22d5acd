import type { AnyMatch } from '../../games/open.js';
import type { Machine } from '../../peer/machine.js';
import type { Stored } from '../../peer/mover.js';
import { type ServerAdversary } from '../adversaries/trusted.js';
import type { Player } from '../participants/assemble.js';
import { cadenceOf, colludersIn, podiumSizeOf } from '../participants/participants.js';
import { crashing, serverOutage } from '../play/faults.js';
import type { WorldStepper } from '../play/world-stepper.js';
import type { MatchSetup } from '../play/setup.js';
import { baselineOf } from './architectures.js';
import { behindProxies, proxyFor } from './routes.js';

/** A baseline's trusted node, with the scenario's lie and crash, and then its proxies. */
export function assembleTrusted(
  setup: MatchSetup,
  players: readonly Player[],
  match: AnyMatch,
  world?: WorldStepper,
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

  const boot = (stored?: Stored): Machine =>
    baselineOf(architecture)!.server!({
      match,
      cadence: cadenceOf(participants.scenario),
      podium: match.game.scored ? podiumSizeOf(participants.scenario) : 0,
      stored,
      lie,
      adversary,
      world,
      claimsOf: (mover) => players[mover].claims,
      onFlown: ({ mover, tick, state }, around) =>
        players[mover].flightLog?.record(state, tick + 1, around),
    });
  const outage = serverOutage(participants.scenario, setup.horizonMs);
  const node = outage ? crashing(boot, [outage]) : boot();
  const machine: Machine = { handle: (event, nowMs) => node.handle(event, (clockMs = nowMs)) };

  const proxies = layout.served.slice(1).map(() => proxyFor(match.peers));
  return proxies.length > 0 ? [behindProxies(machine, layout.gateways!), ...proxies] : [machine];
}
