import type { Cache } from '../protocol/cache.js';
import { sameBytes, type Bytes } from '../protocol/crypto.js';
import type { Signed } from '../protocol/generated/wire.js';
import { SIGNATURE_BYTES } from './crypto.js';

// A decoded packet is kept on its bytes, since a WeakMap of a million packets is slow to look in, and
// slower to collect.
const DECODED = Symbol('decoded');
type Decoded<T> = Bytes & { [DECODED]?: { owner: MatchCache; value: T } };

/** A header is remembered until at least this many others have come: a few epochs' worth. */
const HEADERS_KEPT = { perPeer: 2, least: 256 };

/** Shared by the peers of one match in one thread, which receive the same byte arrays. */
export class MatchCache implements Cache {
  /** By the start of their signatures. */
  private headers = new Map<number, { signed: Signed }>();
  private olderHeaders = this.headers;
  private readonly proofs = new WeakMap<object, Bytes>();

  decoded<M, T>(match: M, packet: Decoded<T>, decode: (match: M, packet: Bytes) => T): T {
    let known = packet[DECODED];
    if (known?.owner !== this)
      known = packet[DECODED] = { owner: this, value: decode(match, packet) };
    return known.value;
  }

  header<T extends { signed: Signed }>(
    { payload, signature }: Signed,
    peers: number,
    read: (signed: Signed) => T | undefined,
  ): T | undefined {
    if (signature.length !== SIGNATURE_BYTES) return read({ payload, signature });
    const key =
      signature[0] | (signature[1] << 8) | (signature[2] << 16) | ((signature[3] & 63) << 24);
    const known = this.headers.get(key) ?? this.olderHeaders.get(key);
    if (
      known &&
      sameBytes(known.signed.signature, signature) &&
      sameBytes(known.signed.payload, payload)
    )
      return known as T;
    // Copies, or a forger could have the packets around them kept.
    const header = read({ payload: payload.slice(), signature: signature.slice() });
    if (this.headers.size >= Math.max(HEADERS_KEPT.least, HEADERS_KEPT.perPeer * peers))
      [this.olderHeaders, this.headers] = [this.headers, new Map<number, T>()];
    if (header) this.headers.set(key, header);
    return header;
  }

  proof(proof: object, encode: () => Bytes): Bytes {
    if (!this.proofs.has(proof)) this.proofs.set(proof, encode());
    return this.proofs.get(proof)!;
  }
}
