import type { Store } from '../store.js';

/** A store that nobody else can open until it is closed. Two players on one would sign an epoch twice. */
export interface LockedStore extends Store {
  entries(): Promise<[key: string, bytes: Uint8Array][]>;
  set(key: string, bytes: Uint8Array): Promise<void>;
  delete(key: string): Promise<void>;
  /** Lets the writes in hand finish, and gives up the lock. What it holds is kept. */
  close(): Promise<void>;
}
