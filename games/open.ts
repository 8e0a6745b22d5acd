// Chooses the game that a charter describes.
import type { Cache } from '../protocol/cache.js';
import type { Charter } from '../protocol/charter.js';
import type { Crypto } from '../protocol/crypto.js';
import type { GameTerms } from '../protocol/game.js';
import { ProtocolError } from '../protocol/limits.js';
import { Match } from '../protocol/match.js';
import { GAME_VERSION, type GameName } from './race/charter.js';
import { Race, type RaceMatch, type RaceOptions } from './race/race.js';
import { SampledGame } from './sampled/sampled.js';

const GAMES: Record<GameName, typeof Race> = { race: Race, sampled: SampledGame };

/** Throws a ProtocolError if this version cannot play by the charter. */
export function openMatch(
  crypto: Crypto,
  charter: Charter,
  { cache, ...options }: RaceOptions & { cache?: Cache } = {},
): RaceMatch {
  const open = (terms: GameTerms): Race => {
    const { name, version } = terms.rules.game!;
    if (Object.hasOwn(GAMES, name) && version === GAME_VERSION)
      return new GAMES[name as GameName](terms, options);
    throw new ProtocolError(
      `this program has no version ${version} of the game ${JSON.stringify(name)}`,
    );
  };
  return new Match(crypto, charter, open, cache);
}
