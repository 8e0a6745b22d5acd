import { concat } from 'uint8arrays/concat';
import { equals } from 'uint8arrays/equals';
import { encodeCharter } from './charter.js';
import { tryDecode } from './codec.js';
import {
  HASH_BYTES,
  keyOf,
  NO_BYTES,
  TAG,
  type Bytes,
  type Crypto,
  type Identity,
} from './crypto.js';
import { Application, Signed, type Member, type Rules } from './generated/wire.js';
import { ProtocolError } from './limits.js';
import { chainedEpochs, hashLink, TicketChain } from './tickets.js';

/** What the host says of a peer: its region, and whatever its game needs. */
export type Entry = Omit<Member, 'publicKey' | 'link'>;

const blank = new Uint8Array(HASH_BYTES);
/** What a peer sends to get into a match: its application, and then its first link. */
export const LOBBY_BYTES =
  Signed.encode({
    payload: Application.encode({ publicKey: blank, tip: blank }),
    signature: new Uint8Array(2 * HASH_BYTES),
  }).length + HASH_BYTES;

/** What one peer sent to the lobby cannot be accepted. */
export class LobbyError extends ProtocolError {
  constructor(
    readonly peer: number,
    problem: string,
  ) {
    super(problem);
  }
}

/**
 * Writes the charter in three steps, `apply`, `lock` and `close`, which every process takes alike.
 * Everyone commits to a hash chain before anyone shows a link of it. The match id hashes those
 * links, so no peer can steer it, and with it the starts and seats, except by dropping out.
 */
export class Lobby {
  private readonly own: { index: number; application: Bytes; link: Bytes }[] = [];
  private roster?: Application[];

  constructor(
    private readonly crypto: Crypto,
    private readonly rules: Rules,
    /** One for each place on the roster. */
    private readonly entries: readonly Entry[],
  ) {}

  /** Returns the application to show the others. */
  apply({ index, signer, secret }: Identity): Bytes {
    if (this.roster) throw new ProtocolError('the roster is locked');
    const chain = new TicketChain(this.crypto, secret, chainedEpochs(this.rules));
    const payload = Application.encode({ publicKey: signer.publicKey, tip: chain.tip });
    const signature = signer.sign(concat([TAG.application, payload]));
    const application = Signed.encode({ payload, signature });
    this.own.push({ index, application, link: chain.firstLink });
    return application;
  }

  /** Takes everyone's application, and only then gives the first links of those who applied here. */
  lock(applications: readonly Bytes[]): Bytes[] {
    if (this.roster) throw new ProtocolError('the roster is locked');
    for (const { index, application } of this.own) {
      if (!equals(application, applications[index] ?? NO_BYTES))
        throw new LobbyError(index, `the roster has another application for peer ${index}`);
    }
    const keys = new Set<string>();
    this.roster = this.entries.map((_, peer) => {
      const application = this.open(peer, applications[peer] ?? NO_BYTES);
      const key = keyOf(application.publicKey);
      if (keys.has(key)) throw new LobbyError(peer, 'that key has already applied');
      keys.add(key);
      return application;
    });
    return this.own.map(({ link }) => link);
  }

  /** Takes everyone's first link, and returns the charter. */
  close(links: readonly Bytes[]): Bytes {
    if (!this.roster) throw new ProtocolError('no link is shown before the roster is locked');
    const members = this.roster.map(({ publicKey, tip }, peer): Member => {
      const link = links[peer] ?? NO_BYTES;
      if (!equals(hashLink(this.crypto, link), tip))
        throw new LobbyError(peer, 'that link does not lead to the tip');
      return { publicKey, link, ...this.entries[peer] };
    });
    return encodeCharter(this.rules, members);
  }

  private open(peer: number, bytes: Bytes): Application {
    const signed = tryDecode(Signed, bytes);
    const application = signed && tryDecode(Application, signed.payload);
    if (!signed || application?.tip.length !== HASH_BYTES)
      throw new LobbyError(peer, 'the application is malformed');
    const message = concat([TAG.application, signed.payload]);
    if (!this.crypto.verify(application.publicKey, message, signed.signature))
      throw new LobbyError(peer, 'the application is not signed by its key');
    return application;
  }
}
