import { concat } from 'uint8arrays/concat';
import { equals } from 'uint8arrays/equals';
import { tryDecode } from './codec.js';
import {
  HASH_BYTES,
  keyOf,
  NO_BYTES,
  TAG,
  type Bytes,
  type Crypto,
  type Signer,
} from './crypto.js';
import type { GameDefinition } from './game.js';
import { Application, Charter, Signed, type Member, type Rules } from './generated/wire.js';
import { ProtocolError } from './limits.js';
import { hashLink } from './tickets.js';

/** What the host says of a peer: its region, and whatever its game needs. */
export type Entry = Omit<Member, 'publicKey' | 'link'>;

const blank = new Uint8Array(HASH_BYTES);
/** What a peer sends to get into a match: its application, and then its first link. */
export const LOBBY_BYTES =
  Signed.encode({
    payload: Application.encode({ publicKey: blank, tip: blank }),
    signature: new Uint8Array(2 * HASH_BYTES),
  }).length + HASH_BYTES;

export function apply(signer: Signer, tip: Bytes): Bytes {
  const payload = Application.encode({ publicKey: signer.publicKey, tip });
  return Signed.encode({ payload, signature: signer.sign(concat([TAG.application, payload])) });
}

/**
 * Everyone commits to a hash chain before anyone shows a link of it. The match id hashes those
 * links, so no peer can steer it, and with it the starts and seats, except by dropping out.
 */
export class Lobby {
  private readonly applicants: (Member & { tip: Bytes })[] = [];
  private readonly keys = new Set<string>();
  private locked = false;

  constructor(
    private readonly crypto: Crypto,
    private readonly rules: Rules,
    private readonly charterVersion: GameDefinition['charterVersion'],
  ) {}

  /** Returns the applicant's number. */
  admit(application: Bytes, entry: Entry): number {
    if (this.locked) throw new ProtocolError('the roster is locked');
    const signed = tryDecode(Signed, application);
    const applicant = signed && tryDecode(Application, signed.payload);
    if (!signed || applicant?.tip.length !== HASH_BYTES)
      throw new ProtocolError('the application is malformed');
    const { publicKey } = applicant;
    if (
      !this.crypto.verify(publicKey, concat([TAG.application, signed.payload]), signed.signature)
    ) {
      throw new ProtocolError('the application is not signed by its key');
    }
    if (this.keys.has(keyOf(publicKey))) throw new ProtocolError('that key has already applied');
    this.keys.add(keyOf(publicKey));
    return this.applicants.push({ ...applicant, ...entry, link: NO_BYTES }) - 1;
  }

  lock(): void {
    this.locked = true;
  }

  reveal(applicant: number, link: Bytes): void {
    if (!this.locked) throw new ProtocolError('no link is shown before the roster is locked');
    if (!equals(hashLink(this.crypto, link), this.applicants[applicant].tip)) {
      throw new ProtocolError('that link does not lead to the tip');
    }
    this.applicants[applicant].link = link;
  }

  /** The charter. Whoever has not shown a link is left out. */
  close(): Bytes {
    const members = this.applicants.filter(({ link }) => link.length > 0);
    const { rules } = this;
    return Charter.encode({ version: this.charterVersion(rules, members), rules, members });
  }
}
