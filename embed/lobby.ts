// Carries the lobby's messages between players that have no host.
import { concat } from 'uint8arrays/concat';
import { equals } from 'uint8arrays/equals';
import { openMatch, type AnyMatch } from '../games/open.js';
import { systemCrypto, peerIdOf } from '../net/crypto.js';
import { RoundsError, type LobbyRounds } from '../net/libp2p/lobby-rounds.js';
import { MatchCache } from '../net/match-cache.js';
import { readCharter } from '../protocol/charter.js';
import { HASH_BYTES, NO_BYTES, type Bytes, type Identity } from '../protocol/crypto.js';
import { Lobby, LobbyError } from '../protocol/lobby.js';
import type { Terms } from './terms.js';

export class Negotiation {
  constructor(
    private readonly rounds: LobbyRounds,
    private readonly terms: Terms,
    private readonly identity: Identity,
  ) {}

  /**
   * Different terms would give different match ids anyway; this round says which term differs. It gives
   * the admitter's place. Unless one is named, that is the one that most players list first.
   */
  async compareTerms(signaturePolicy: string): Promise<number | undefined> {
    const { rules, admitter, roster, game } = this.terms;
    // The game's come last, since one that is played by other rules differs too.
    const parts = [
      ...Object.entries({
        'other players or starts': roster.map(String),
        'other rules': [rules, admitter?.named && admitter.place],
        "other settings for GossipSub's globalSignaturePolicy": signaturePolicy,
        'another kind of game': Object.keys(game.compared),
      }),
      ...Object.entries(game.compared),
    ];
    const hashes = parts.map(([, part]) =>
      systemCrypto.hash(new TextEncoder().encode(JSON.stringify(part))),
    );
    const answers = await this.exchange(concat([...hashes, Uint8Array.of(admitter?.place ?? 0)]));
    answers.forEach((theirs, peer) => {
      const odd = hashes.findIndex(
        (hash, i) => !equals(hash, theirs.subarray(i * HASH_BYTES, (i + 1) * HASH_BYTES)),
      );
      if (odd >= 0) throw this.fault(peer, `it has ${parts[odd][0]} than this node`);
    });
    if (!admitter || admitter.named) return admitter?.place;
    const votes = roster.map(
      (_, place) => answers.filter((theirs) => theirs.at(-1) === place).length,
    );
    return votes.indexOf(Math.max(...votes));
  }

  async writeCharter(admitterPlace?: number): Promise<{ match: AnyMatch; charter: Bytes }> {
    const { rules, roster, game } = this.terms;
    const entries = game.data.map((data) => ({ data }));
    const admitter =
      admitterPlace === undefined ? NO_BYTES : new Uint8Array(roster[admitterPlace].publicKey!.raw);
    const lobby = new Lobby(systemCrypto, { ...rules, admitter, game: game.id }, entries);
    let charter: Bytes;
    try {
      const [link] = lobby.lock(await this.exchange(lobby.apply(this.identity)));
      charter = lobby.close(await this.exchange(link));
    } catch (error) {
      throw error instanceof LobbyError ? this.fault(error.peer, error.message) : error;
    }
    const match = openMatch(systemCrypto, readCharter(systemCrypto, charter), {
      ...game.code,
      cache: new MatchCache(),
    });
    roster.forEach((id, peer) => {
      if (id.toString() !== peerIdOf(match.member(peer).publicKey))
        throw this.fault(peer, 'it applied with another key than its own');
    });
    return { match, charter };
  }

  /** Each player sends this once it is ready, so all clocks start within a trip of each other. */
  async confirm({ id }: AnyMatch): Promise<void> {
    const odd = (await this.exchange(id)).findIndex((theirs) => !equals(theirs, id));
    if (odd >= 0) throw this.fault(odd, 'it came to another charter than this node');
  }

  /** Every player's message for one round, this one's included, in the roster's order. */
  private async exchange(own: Bytes): Promise<Bytes[]> {
    return (await this.rounds.exchange(own)).toSpliced(this.identity.index, 0, own);
  }

  private fault(peer: number, problem: string): RoundsError {
    return new RoundsError(`${this.terms.roster[peer].toString()}: ${problem}`);
  }
}
