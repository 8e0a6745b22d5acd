// What the race writes into a charter, and reads back. games/race/race.proto has the messages.
import { tryDecode } from '../../protocol/codec.js';
import { NO_BYTES, type Bytes } from '../../protocol/crypto.js';
import type { GameId } from '../../protocol/generated/wire.js';
import { ProtocolError, within } from '../../protocol/limits.js';
import * as wire from './generated/race.js';
import { RACE_LIMITS } from './limits.js';
import { courseRoom } from './physics/course.js';
import { wallsOf, type Limits } from './physics/limits.js';
import { perAxis } from './physics/vector.js';

/** `sampled` is movement that no pilot of ours flies. */
export type GameName = 'race' | 'sampled';
export const GAME_VERSION = 1;
export const DEFAULT_TARGETS = 10;

export type Entrant = wire.Entrant & { limits: Limits };
export type Chosen = Pick<wire.Options, 'kernels'> & Partial<Omit<wire.Options, 'room'>>;

/** For a charter's rules: the game that these `entrants` play. */
export function gameIdOf(chosen: Chosen, entrants: readonly Entrant[]): GameId {
  const name: GameName = entrants.some(({ track }) => track) ? 'sampled' : 'race';
  const walls = perAxis((axis) =>
    entrants.reduce((least, { limits }) => Math.min(least, wallsOf(limits)[axis]), Infinity),
  );
  const options = { targets: DEFAULT_TARGETS, ...chosen, room: [...courseRoom(walls)] };
  return {
    name,
    version: GAME_VERSION,
    fingerprint: NO_BYTES,
    options: new Uint8Array(wire.Options.encode(options)),
  };
}

/** For a member's `data`. */
export function encodeEntrant(entrant: Entrant): Bytes {
  return new Uint8Array(wire.Entrant.encode(entrant));
}

/** Throws a ProtocolError. */
export function readOptions(bytes: Bytes): wire.Options {
  const options = tryDecode(wire.Options, bytes);
  if (options?.room.length !== 3) throw new ProtocolError("the game's options are malformed");
  within('number of targets', options.targets, 1, RACE_LIMITS.targets);
  within('number of kernels', options.kernels.length, 1, RACE_LIMITS.kernels);
  for (const side of options.room) within('room for the course', side, 0, 2 ** 30);
  return options;
}

/** Throws a ProtocolError. */
export function readEntrant(bytes: Bytes, tickRate: number): Entrant {
  const entrant = tryDecode(wire.Entrant, bytes);
  if (entrant?.limits?.tickRate === tickRate) return entrant as Entrant;
  throw new ProtocolError("a member's limits are malformed");
}
