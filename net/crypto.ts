import nodeBuiltIn, {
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

/** Most of what is hashed fits, and making a Hash object costs more than hashing that much. */
const joined = new Uint8Array(4096);
// Node has had this since 20.12.
const hashOnce = nodeBuiltIn.hash as typeof nodeBuiltIn.hash | undefined;

function sha256(...parts: Uint8Array[]): Bytes {
  let length = 0;
  for (const part of parts) length += part.length;
  if (!hashOnce || length > joined.length) {
    const hash = createHash('sha256');
    for (const part of parts) hash.update(part);
    return new Uint8Array(hash.digest());
  }
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  // As text, because a Buffer is allocated outside the heap.
  const text = hashOnce('sha256', joined.subarray(0, length), 'binary');
  const digest = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) digest[i] = text.charCodeAt(i);
  return digest;
}

export const nodeCrypto: Crypto = {
  hash: sha256,

  verify(publicKey, message, signature) {
    try {
      return verify(null, message, imported(publicKey), signature);
    } catch {
      return false;
    }
  },
};

/** As `nodeCrypto.verify`, on one of Node's own threads. */
export function verifyElsewhere(
  publicKey: Bytes,
  message: Bytes,
  signature: Bytes,
): Promise<boolean> {
  return new Promise<boolean>((resolve) =>
    verify(null, message, imported(publicKey), signature, (error, holds) =>
      resolve(!error && holds),
    ),
  ).catch(() => false);
}

function imported(publicKey: Bytes): KeyObject {
  let key = publicKeys.get(publicKey);
  if (key) return key;
  key = createPublicKey({ format: 'jwk', key: { ...ED25519, x: base64url(publicKey) } });
  publicKeys.set(publicKey, key);
  return key;
}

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
