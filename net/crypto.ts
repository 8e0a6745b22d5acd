import {
  createHash,
  createPrivateKey,
  createPublicKey,
  sign,
  verify,
  type KeyObject,
} from 'node:crypto';
import { generateKeyPairFromSeed, publicKeyFromRaw } from '@libp2p/crypto/keys';
import type { Ed25519PrivateKey } from '@libp2p/interface';
import { peerIdFromPublicKey } from '@libp2p/peer-id';
import type { Bytes, Crypto, Signer } from '../protocol/crypto.js';

const base64url = (bytes: Uint8Array): string => Buffer.from(bytes).toString('base64url');
const ED25519 = { kty: 'OKP', crv: 'Ed25519' };

// Importing a key costs as much as checking a signature with it.
const publicKeys = new WeakMap<Bytes, KeyObject>();

export const nodeCrypto: Crypto = {
  hash(...parts) {
    const hash = createHash('sha256');
    for (const part of parts) hash.update(part);
    return new Uint8Array(hash.digest());
  },

  verify(publicKey, message, signature) {
    try {
      let key = publicKeys.get(publicKey);
      key ??= createPublicKey({ format: 'jwk', key: { ...ED25519, x: base64url(publicKey) } });
      publicKeys.set(publicKey, key);
      return verify(null, message, key, signature);
    } catch {
      return false;
    }
  },
};

/** A libp2p identity. The same key secures a peer's connections and signs its envelopes. */
export function keyFromSeed(seed: Bytes): Promise<Ed25519PrivateKey> {
  return generateKeyPairFromSeed('Ed25519', seed);
}

/** Signs at once, as the core needs, where libp2p's own key may answer with a promise. */
export function signerFor({ raw, publicKey }: Ed25519PrivateKey): Signer {
  const jwk = { ...ED25519, d: base64url(raw.subarray(0, 32)), x: base64url(publicKey.raw) };
  const key = createPrivateKey({ format: 'jwk', key: jwk });
  return {
    publicKey: new Uint8Array(publicKey.raw),
    sign: (message) => new Uint8Array(sign(null, message, key)),
  };
}

export function peerIdOf(publicKey: Bytes): string {
  return peerIdFromPublicKey(publicKeyFromRaw(publicKey)).toString();
}
