import type { Bytes } from './crypto.js';
import type { Signed } from './generated/wire.js';

/**
 * Work that need not be done twice. A driver that runs many peers passes one in for them to share.
 * Each method returns what its callback would, so sharing changes no result.
 */
export interface Cache {
  decoded<M, T>(match: M, packet: Bytes, decode: (match: M, packet: Bytes) => T): T;
  /** Among so many `peers`. `read` is given the same bytes, or a copy. */
  header<T extends { signed: Signed }>(
    signed: Signed,
    peers: number,
    read: (signed: Signed) => T | undefined,
  ): T | undefined;
  proof(proof: object, encode: () => Bytes): Bytes;
}

export const NO_CACHE: Cache = {
  decoded: (match, packet, decode) => decode(match, packet),
  header: (signed, _peers, read) => read(signed),
  proof: (_proof, encode) => encode(),
};
