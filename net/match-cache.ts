import { equals } from 'uint8arrays/equals';
import type { Cache } from '../protocol/cache.js';
import type { Bytes } from '../protocol/crypto.js';
import type { Signed } from '../protocol/generated/wire.js';

// A decoded packet is kept on its bytes, since a WeakMap of a million packets is slow to look in, and
// slower to collect.
const DECODED = Symbol('decoded');
type Decoded<T> = Bytes & { [DECODED]?: { owner: MatchCache; value: T } };

/** Shared by the peers of one match in one process, which receive the same byte arrays. */
export class MatchCache implements Cache {
  /** By author. A header comes in several packets at once, and its signature is checked for the first. */
  private readonly lastVerified = new Map<number, Signed>();
  private readonly testimonies = new Map<number, { header: Signed; packet: Bytes }>();
  private readonly proofs = new WeakMap<object, Bytes>();

  decoded<T>(packet: Decoded<T>, decode: () => T): T {
    let known = packet[DECODED];
    if (known?.owner !== this) known = packet[DECODED] = { owner: this, value: decode() };
    return known.value;
  }

  verified(author: number, header: Signed, verify: () => boolean): boolean {
    if (isSame(this.lastVerified.get(author), header)) return true;
    const holds = verify();
    if (holds) this.lastVerified.set(author, header);
    return holds;
  }

  testimony(author: number, epoch: number, header: Signed, encode: () => Bytes): Bytes {
    // Two for each author: witnesses testify to one epoch while callers testify to the one before.
    const slot = 2 * author + (epoch % 2);
    if (!isSame(this.testimonies.get(slot)?.header, header))
      this.testimonies.set(slot, { header, packet: encode() });
    return this.testimonies.get(slot)!.packet;
  }

  proof(proof: object, encode: () => Bytes): Bytes {
    if (!this.proofs.has(proof)) this.proofs.set(proof, encode());
    return this.proofs.get(proof)!;
  }
}

function isSame(a: Signed | undefined, b: Signed): boolean {
  return a === b || (!!a && equals(a.signature, b.signature) && equals(a.payload, b.payload));
}
