import type { Bytes } from '../../protocol/crypto.js';
import type { Match } from '../../protocol/match.js';
import { decodeUpdate, encodeUpdate } from '../../protocol/update.js';
import type { Ship } from './physics/ship.js';
import { readShips, writeShips } from './samples.js';

/** Where a ship is at one tick: an update, as the race reads it. */
export interface ShipUpdate {
  mover: number;
  tick: number;
  ship: Ship;
}

export function encodeShipUpdate({ mover, tick, ship }: ShipUpdate): Bytes {
  return encodeUpdate({ mover, tick, state: writeShips([ship]) });
}

export function decodeShipUpdate(match: Match, bytes: Bytes): ShipUpdate | undefined {
  const update = decodeUpdate(match, bytes);
  return update && { mover: update.mover, tick: update.tick, ship: readShips(update.state)[0] };
}
