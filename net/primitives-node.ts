// `#primitives` in Node. primitives-browser.ts gives the same answers in a page.
import { createHash, hash as hashOnce } from 'node:crypto';
import sodium from 'sodium-native';
import type { Bytes } from '../protocol/crypto.js';

/** Settles once signatures can be made and checked, which in Node is at once. */
export const ready: Promise<void> = Promise.resolve();

/** Most inputs fit this buffer, and creating a Hash object costs more than hashing them. */
const joined = new Uint8Array(4096);

export function sha256(...parts: Uint8Array[]): Bytes {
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

/** The secret key, which ends in the public one. */
export function keyPair(seed: Bytes): Bytes {
  const secretKey = new Uint8Array(sodium.crypto_sign_SECRETKEYBYTES);
  sodium.crypto_sign_seed_keypair(
    new Uint8Array(sodium.crypto_sign_PUBLICKEYBYTES),
    secretKey,
    seed,
  );
  return secretKey;
}

export function sign(secretKey: Uint8Array, message: Bytes): Bytes {
  const signature = new Uint8Array(sodium.crypto_sign_BYTES);
  sodium.crypto_sign_detached(signature, message, secretKey);
  return signature;
}

export function verify(publicKey: Bytes, message: Bytes, signature: Bytes): boolean {
  return sodium.crypto_sign_verify_detached(signature, message, publicKey);
}
