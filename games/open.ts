// Chooses the game that a charter describes.
import type { Cache } from '../protocol/cache.js';
import type { Charter } from '../protocol/charter.js';
import type { Crypto } from '../protocol/crypto.js';
import type { GameTerms } from '../protocol/game.js';
import type { GameId } from '../protocol/generated/wire.js';
import { ProtocolError } from '../protocol/limits.js';
import { Match } from '../protocol/match.js';
import { BUNDLED_GAMES } from './bundled.js';
import { MissingGameError, ModuleGame, type ModuleMatch } from './module/game.js';
import type { LoadedGame } from './module/loaded.js';
import { GAME_VERSION, type GameName } from './race/charter.js';
import { Race, type RaceMatch, type RaceOptions } from './race/race.js';
import { SampledGame } from './sampled/sampled.js';

const GAMES: Record<GameName, typeof Race> = { race: Race, sampled: SampledGame };

export type AnyMatch = RaceMatch | ModuleMatch;

export function isRace(match: Match): match is RaceMatch {
  return match.game instanceof Race;
}

export function namesModule({ fingerprint }: GameId): boolean {
  return fingerprint.length > 0;
}

/**
 * Throws a ProtocolError if this version cannot play by the charter, and a MissingGameError if that
 * names a module which is neither `game` nor a bundled one.
 */
export function openMatch(
  crypto: Crypto,
  charter: Charter,
  { cache, game, ...options }: RaceOptions & { cache?: Cache; game?: LoadedGame } = {},
): AnyMatch {
  const open = (terms: GameTerms): Race | ModuleGame => {
    const id = terms.rules.game!;
    const { name, version } = id;
    if (namesModule(id)) {
      const module = game?.module.name === name ? game : BUNDLED_GAMES.get(name);
      if (!module) throw new MissingGameError(id);
      return new ModuleGame(terms, module);
    }
    if (Object.hasOwn(GAMES, name) && version === GAME_VERSION)
      return new GAMES[name as GameName](terms, options);
    throw new ProtocolError(
      `this program has no version ${version} of the game ${JSON.stringify(name)}`,
    );
  };
  return new Match(crypto, charter, open, cache) as AnyMatch;
}
