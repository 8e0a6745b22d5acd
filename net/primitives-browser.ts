// `#primitives` in a page. The Web Crypto API is asynchronous, and has no one rule for signatures.
import { sha256 as hasher } from '@noble/hashes/sha2.js';
import sodium from 'libsodium-wrappers';
import { InputError } from '../io/input-error.js';
import type { Bytes } from '../protocol/crypto.js';

let loaded = false;

/** Settles once libsodium's WebAssembly is compiled. A script that is no module cannot await it here. */
export const ready: Promise<void> = sodium.ready.then(() => void (loaded = true));

function library(): typeof sodium {
  if (loaded) return sodium;
  throw new InputError(
    { source: 'scrutineer/peer' },
    'libsodium is still loading; import `ready`, and await it before you verify anything',
  );
}

export function sha256(...parts: Uint8Array[]): Bytes {
  const hash = hasher.create();
  for (const part of parts) hash.update(part);
  return hash.digest();
}

export function keyPair(seed: Bytes): Bytes {
  return library().crypto_sign_seed_keypair(seed).privateKey as Bytes;
}

export function sign(secretKey: Uint8Array, message: Bytes): Bytes {
  return library().crypto_sign_detached(message, secretKey) as Bytes;
}

export function verify(publicKey: Bytes, message: Bytes, signature: Bytes): boolean {
  return library().crypto_sign_verify_detached(signature, message, publicKey);
}
