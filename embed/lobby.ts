// The lobby with no host: every player takes the same steps, and so writes the same charter.
import { concat } from 'uint8arrays/concat';
import { equals } from 'uint8arrays/equals';
import { charterVersion, openMatch } from '../games/open.js';
import type { RaceMatch } from '../games/race/race.js';
import { writeShips } from '../games/race/samples.js';
import { nodeCrypto, peerIdOf } from '../net/crypto.js';
import { RoundsError, type LobbyRounds } from '../net/libp2p/lobby-rounds.js';
import { MatchCache } from '../net/match-cache.js';
import type { Identity } from '../peer/author.js';
import { HASH_BYTES, type Bytes } from '../protocol/crypto.js';
import { ProtocolError } from '../protocol/limits.js';
import { apply, Lobby } from '../protocol/lobby.js';
import { Schedule } from '../protocol/schedule.js';
import { TicketChain } from '../protocol/tickets.js';
import type { Terms } from './terms.js';

export class Negotiation {
  constructor(
    private readonly rounds: LobbyRounds,
    private readonly terms: Terms,
    private readonly identity: Identity,
  ) {}

  /** The match id would differ anyway. This is to say in what. */
  async compareTerms(signaturePolicy: string): Promise<void> {
    const { rules, limits, updateRate, roster } = this.terms;
    const { kernels, ...timing } = rules;
    const parts = Object.entries({
      'players or starts': roster.map(({ id, start }) => [id.toString(), start]),
      'kernels, or versions or options of them': kernels.map((id) => ({
        ...id,
        hash: [...id.hash],
      })),
      rules: [timing, limits, updateRate],
      "settings for GossipSub's globalSignaturePolicy": signaturePolicy,
    });
    const hashes = parts.map(([, part]) =>
      nodeCrypto.hash(new TextEncoder().encode(JSON.stringify(part))),
    );
    await this.hearAll(concat(hashes), (theirs) => {
      const odd = hashes.findIndex(
        (hash, i) => !equals(hash, theirs.subarray(i * HASH_BYTES, (i + 1) * HASH_BYTES)),
      );
      if (odd >= 0) throw new ProtocolError(`it has other ${parts[odd][0]} than this node`);
    });
  }

  async writeCharter(): Promise<RaceMatch> {
    const { rules, limits, roster, plugIns } = this.terms;
    const { secret, signer } = this.identity;
    const chain = new TicketChain(nodeCrypto, secret, new Schedule(rules).playEpochs);
    const lobby = new Lobby(nodeCrypto, rules, charterVersion);
    await this.hearAll(apply(signer, chain.tip), (application, index) => {
      const start = writeShips([roster[index].start]);
      const track = { ticks: rules.ticks, vx: 0, vy: 0, vz: 0, start };
      lobby.admit(application, { limits, track });
    });
    lobby.lock();
    await this.hearAll(chain.firstLink, (link, index) => lobby.reveal(index, link));
    const match = openMatch(nodeCrypto, lobby.close(), { plugIns, cache: new MatchCache() });
    const impostor = roster.find(
      ({ id }, index) => id.toString() !== peerIdOf(match.members[index].publicKey),
    );
    if (impostor)
      throw new RoundsError(`${impostor.id.toString()}: it applied with another key than its own`);
    return match;
  }

  /** Each says this once it is ready to play, so all clocks start within a trip of each other. */
  async confirm({ id }: RaceMatch): Promise<void> {
    await this.hearAll(id, (theirs) => {
      if (!equals(theirs, id)) throw new ProtocolError('it came to another charter than this node');
    });
  }

  /** Takes every player's word for one round, its own included, in the roster's order. */
  private async hearAll(own: Bytes, take: (bytes: Bytes, index: number) => void): Promise<void> {
    const said = (await this.rounds.exchange(own)).toSpliced(this.identity.index, 0, own);
    said.forEach((bytes, index) => {
      try {
        take(bytes, index);
      } catch (error) {
        if (!(error instanceof ProtocolError)) throw error;
        throw new RoundsError(`${this.terms.roster[index].id.toString()}: ${error.message}`);
      }
    });
  }
}
