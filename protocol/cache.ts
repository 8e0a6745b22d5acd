import type { Bytes } from './crypto.js';
import type { Signed } from './generated/wire.js';

/**
 * Work that need not be done twice. A driver that runs many peers passes one in for them to share.
 * Each method returns what its callback would, so sharing changes no result.
 */
export interface Cache {
  decoded<T>(packet: Bytes, decode: () => T): T;
  /** Among so many `peers`. `read` is given the same bytes, or a copy. */
  header<T extends { signed: Signed }>(
    signed: Signed,
    peers: number,
    read: (signed: Signed) => T | undefined,
  ): T | undefined;
  proof(proof: object, encode: () => Bytes): Bytes;
}

export const NO_CACHE: Cache = {
  decoded: (_packet, decode) => decode(),
  header: (signed, _peers, read) => read(signed),
  proof: (_proof, encode) => encode(),
};
