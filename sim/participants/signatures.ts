import type { Ed25519PrivateKey } from '@libp2p/interface';
import { equals } from 'uint8arrays/equals';
import { SIGNATURE_BYTES, systemCrypto, signerFor } from '../../net/crypto.js';
import type { Bytes, Crypto, Signer } from '../../protocol/crypto.js';
import type { Scenario } from '../scenario/schema.js';

export interface Signatures {
  crypto: Crypto;
  signerFor: (key: Ed25519PrivateKey) => Signer;
}

/** As long as a signature, and bound to its key and message. Anyone could make it: no adversary tries. */
function standIn(publicKey: Bytes, message: Bytes): Bytes {
  const bytes = new Uint8Array(SIGNATURE_BYTES);
  bytes.set(systemCrypto.hash(publicKey, message));
  return bytes;
}

export const SIGNATURES: Record<Scenario['network']['signatures'], Signatures> = {
  real: { crypto: systemCrypto, signerFor },
  modelled: {
    crypto: {
      ...systemCrypto,
      verify: (publicKey, message, signature) => equals(signature, standIn(publicKey, message)),
    },
    signerFor(key) {
      const publicKey = new Uint8Array(key.publicKey.raw);
      return { publicKey, sign: (message) => standIn(publicKey, message) };
    },
  },
};
