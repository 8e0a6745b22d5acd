// Threads that play one match check each signature once between them, as the peers of one thread do.
import { HASH_BYTES, words, type Crypto } from '../protocol/crypto.js';

/** A signature is needed by all at about one time, so few must be remembered. */
const SLOTS_PER_PEER = 8;

export function signatureMemory(peers: number): SharedArrayBuffer {
  return new SharedArrayBuffer(peers * SLOTS_PER_PEER * HASH_BYTES);
}

/**
 * `memory` has the hashes of the signatures that some thread has found good. It needs no lock: a slot
 * that is half written matches no hash, and that signature is then checked again.
 */
export function sharingSignatures(crypto: Crypto, memory: SharedArrayBuffer): Crypto {
  const good = new Uint8Array(memory);
  const slots = good.length / HASH_BYTES;
  return {
    ...crypto,
    verify(publicKey, message, signature) {
      const hash = crypto.hash(
        words(publicKey.length, signature.length),
        publicKey,
        signature,
        message,
      );
      const at = HASH_BYTES * ((hash[0] | (hash[1] << 8) | (hash[2] << 16)) % slots);
      if (hash.every((byte, i) => byte === good[at + i])) return true;
      const holds = crypto.verify(publicKey, message, signature);
      if (holds) good.set(hash, at);
      return holds;
    },
  };
}
