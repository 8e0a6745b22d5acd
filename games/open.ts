// Chooses the game that a charter describes.
import type { Cache } from '../protocol/cache.js';
import type { Bytes, Crypto } from '../protocol/crypto.js';
import type { GameTerms } from '../protocol/game.js';
import type { Member, Rules } from '../protocol/generated/wire.js';
import { Match } from '../protocol/match.js';
import { isPlugIn } from './race/kernel-schedule.js';
import { Race, type RaceMatch, type RaceOptions } from './race/race.js';
import { SampledGame } from './sampled/sampled.js';

/** Throws a ProtocolError if this version cannot play by the charter. */
export function openMatch(
  crypto: Crypto,
  charter: Bytes,
  { cache, ...options }: RaceOptions & { cache?: Cache } = {},
): RaceMatch {
  const open = (terms: GameTerms): Race =>
    terms.members.some(({ track }) => track)
      ? new SampledGame(terms, options)
      : new Race(terms, options);
  return new Match(crypto, charter, { charterVersion, open }, cache) as RaceMatch;
}

/** An older reader would skip the fields that it does not know, and so judge by other rules. */
export function charterVersion(
  { kernels, surroundings, sectors, nearSeats }: Rules,
  members: readonly Member[],
): number {
  if (nearSeats) return 6;
  if (sectors) return 5;
  if (surroundings) return 4;
  if (members.some(({ track }) => track?.start)) return 3;
  const plain = kernels.every(
    (id) => !isPlugIn(id) && id.firstEpoch === 0 && id.lastEpoch === undefined,
  );
  return plain ? 1 : 2;
}
