import type { Bytes } from './crypto.js';
import type { Signed } from './generated/wire.js';

/**
 * Work that need not be done twice. A driver that runs many peers passes one in for them to share.
 * Each method returns what its callback would, so sharing changes no result.
 */
export interface Cache {
  decoded<T>(packet: Bytes, decode: () => T): T;
  verified(author: number, header: Signed, verify: () => boolean): boolean;
  testimony(author: number, epoch: number, header: Signed, encode: () => Bytes): Bytes;
  proof(proof: object, encode: () => Bytes): Bytes;
}

export const NO_CACHE: Cache = {
  decoded: (_packet, decode) => decode(),
  verified: (_author, _header, verify) => verify(),
  testimony: (_author, _epoch, _header, encode) => encode(),
  proof: (_proof, encode) => encode(),
};
