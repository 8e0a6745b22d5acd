// Who this tab is. Its key is in sessionStorage, which outlasts a reload and belongs to one tab.
import { generateKeyPairFromSeed } from '@libp2p/crypto/keys';
import type { PrivateKey } from '@libp2p/interface';
import { peerIdFromPrivateKey } from '@libp2p/peer-id';
import { indexedDbStore, type Store } from 'scrutineer/peer';

export async function identity(): Promise<{ privateKey: PrivateKey; store?: Store }> {
  const kept = sessionStorage.getItem('seed');
  const seed = kept
    ? Uint8Array.from(JSON.parse(kept) as number[])
    : crypto.getRandomValues(new Uint8Array(32));
  const privateKey = await generateKeyPairFromSeed('Ed25519', seed);
  // A store needs a secure context. Elsewhere nothing is kept, and a reload makes a new player.
  if (!isSecureContext) return { privateKey };
  try {
    const store = await indexedDbStore(peerIdFromPrivateKey(privateKey).toString());
    sessionStorage.setItem('seed', JSON.stringify([...seed]));
    return { privateKey, store };
  } catch (error) {
    if (!kept) throw error;
    // A duplicated tab has a copy of the key, and finds the store locked. Two that signed with one
    // key would be convicted.
    forgetIdentity();
    return identity();
  }
}

export function forgetIdentity(): void {
  sessionStorage.clear();
}
