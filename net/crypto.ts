import { privateKeyFromRaw, publicKeyFromRaw } from '@libp2p/crypto/keys';
import type { Ed25519PrivateKey } from '@libp2p/interface';
import { peerIdFromPublicKey } from '@libp2p/peer-id';
import { keyPair, ready, sha256, sign, verify } from '#primitives';
import type { Bytes, Crypto, Signer } from '../protocol/crypto.js';

const KEY_BYTES = 32;
export const SIGNATURE_BYTES = 64;

/**
 * Signatures go by libsodium's rule. Node's own Ed25519 accepts small-order points in some versions
 * and not in others, and peers that differ on a signature differ on a proof.
 */
export const systemCrypto: Crypto = {
  hash: sha256,
  verify: (publicKey, message, signature) =>
    // Either binding throws at a short key or signature, and one ignores the tail of a long signature.
    publicKey.length === KEY_BYTES &&
    signature.length === SIGNATURE_BYTES &&
    verify(publicKey, message, signature),
};

/** A libp2p identity. The same key secures a peer's connections and signs its envelopes. */
export async function keyFromSeed(seed: Bytes): Promise<Ed25519PrivateKey> {
  await ready;
  return privateKeyFromRaw(keyPair(seed)) as Ed25519PrivateKey;
}

/** Signs synchronously, as the core needs. libp2p's own key may return a promise. */
export function signerFor({ raw, publicKey }: Ed25519PrivateKey): Signer {
  return { publicKey: new Uint8Array(publicKey.raw), sign: (message) => sign(raw, message) };
}

export function peerIdOf(publicKey: Bytes): string {
  return peerIdFromPublicKey(publicKeyFromRaw(publicKey)).toString();
}
