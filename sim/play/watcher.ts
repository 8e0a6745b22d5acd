import type { Flight } from '../../games/race/physics/flight.js';
import type { Ship } from '../../games/race/physics/ship.js';
import type { NetworkSetup } from '../../net/network.js';
import type { Place } from '../../peer/machine.js';
import type { HumanInput } from '../participants/human-input.js';
import type { Scenario } from '../scenario/schema.js';
import type { MatchSetup } from './setup.js';

/** Follows a match as it is played. Only `humanInputs` can affect the match. */
export interface Watcher extends Pick<NetworkSetup, 'observe'> {
  /** By peer, the inputs of the ships that people may fly. Read once `begin` is done. */
  readonly humanInputs: ReadonlyMap<number, HumanInput>;
  begin(setup: MatchSetup): Promise<void>;
  /** A module's player has a `score`. In the race that follows from the ship. */
  flown(peer: number, tick: number, ship: Ship, score?: number): void;
  /** The virtual network has done all that comes before `atMs`, and waits for the answer to go on. */
  pace(atMs: number): Promise<void> | undefined;
  /** A real network keeps its own clock, which now reads `atMs`. */
  sync(atMs: number): void;
  end(podium: Place[]): void;
}

export function watched(flight: Flight, peer: number, watcher: Watcher): Flight {
  return {
    advance(from, tick, around) {
      const ship = flight.advance(from, tick, around);
      watcher.flown(peer, tick, ship);
      return ship;
    },
  };
}

type Hooks = Required<Pick<NetworkSetup, 'observe' | 'progress'>>;

/** A network's hooks, with the watcher in them. */
export function watchedBy(
  watcher: Watcher,
  { network }: Scenario,
  { observe, progress }: Hooks,
): Hooks & Pick<NetworkSetup, 'pace'> {
  return {
    observe(node, note, atMs) {
      observe(node, note, atMs);
      watcher.observe(node, note, atMs);
    },
    progress(atMs) {
      progress(atMs);
      if (network.transport === 'libp2p') watcher.sync(atMs);
    },
    pace: (atMs) => watcher.pace(atMs),
  };
}
