import { createHash, hash as hashOnce } from 'node:crypto';
import { generateKeyPairFromSeed, publicKeyFromRaw } from '@libp2p/crypto/keys';
import type { Ed25519PrivateKey } from '@libp2p/interface';
import { peerIdFromPublicKey } from '@libp2p/peer-id';
import sodium from 'sodium-native';
import type { Bytes, Crypto, Signer } from '../protocol/crypto.js';

/** Most inputs fit this buffer, and creating a Hash object costs more than hashing them. */
const joined = new Uint8Array(4096);

function sha256(...parts: Uint8Array[]): Bytes {
  let length = 0;
  for (const part of parts) length += part.length;
  if (length > joined.length) {
    const hash = createHash('sha256');
    for (const part of parts) hash.update(part);
    return new Uint8Array(hash.digest());
  }
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  // Returned as text, because a Buffer is allocated outside the heap.
  const text = hashOnce('sha256', joined.subarray(0, length), 'binary');
  const digest = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) digest[i] = text.charCodeAt(i);
  return digest;
}

/**
 * Signatures go by libsodium's rule. Node's own Ed25519 accepts small-order points in some versions
 * and not in others, and peers that differ on a signature differ on a proof.
 */
export const systemCrypto: Crypto = {
  hash: sha256,
  verify: (publicKey, message, signature) =>
    // The binding throws at a short key or signature, and ignores the tail of a long signature.
    publicKey.length === sodium.crypto_sign_PUBLICKEYBYTES &&
    signature.length === sodium.crypto_sign_BYTES &&
    sodium.crypto_sign_verify_detached(signature, message, publicKey),
};

/** A libp2p identity. The same key secures a peer's connections and signs its envelopes. */
export function keyFromSeed(seed: Bytes): Promise<Ed25519PrivateKey> {
  return generateKeyPairFromSeed('Ed25519', seed);
}

/** Signs synchronously, as the core needs. libp2p's own key may return a promise. */
export function signerFor({ raw, publicKey }: Ed25519PrivateKey): Signer {
  return {
    publicKey: new Uint8Array(publicKey.raw),
    sign(message) {
      const signature = new Uint8Array(sodium.crypto_sign_BYTES);
      sodium.crypto_sign_detached(signature, message, raw);
      return signature;
    },
  };
}

export function peerIdOf(publicKey: Bytes): string {
  return peerIdFromPublicKey(publicKeyFromRaw(publicKey)).toString();
}
