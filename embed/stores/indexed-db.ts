import { del, entries, promisifyRequest, set, type UseStore } from 'idb-keyval';
import { InputError, quoted } from '../../io/input-error.js';
import { reasonOf } from '../../io/reason.js';
import type { LockedStore } from './locked.js';

const TABLE = 'entries';
/** A page that is reloaded can start before the browser has taken the lock from its old self. */
const LOCK_WAIT_MS = 3000;

// What is used of a page's globals. With the DOM's own types, every other file would see them too.
interface Database {
  createObjectStore(name: string): void;
  transaction(
    name: string,
    mode: string,
    options: { durability: 'strict' },
  ): { objectStore(name: string): unknown };
  close(): void;
}
interface Locks {
  request(name: string, options: { signal: AbortSignal }, hold: () => unknown): Promise<void>;
}
declare const indexedDB: { open(name: string): { result: Database; onupgradeneeded: () => void } };
declare const navigator: { locks?: Locks };

/** Opens a page's store in IndexedDB, and locks it against other tabs. Throws an InputError. */
export async function indexedDbStore(name: string): Promise<LockedStore> {
  const refusal = (problem: string): InputError =>
    new InputError({ source: 'indexedDbStore' }, problem);
  if (typeof name !== 'string' || name === '') throw refusal('this takes a name');
  if (typeof indexedDB === 'undefined') throw refusal('this is for a page; in Node, use fileStore');
  if (!navigator.locks)
    throw refusal('a store needs Web Locks, which a page has only over HTTPS or from localhost');
  const id = `scrutineer/${name}`;
  const { locks } = navigator;
  // In a page that has stalled, the time-out comes before the grant, though the lock was free.
  const locking = lock(locks, id).catch(() => lock(locks, id));
  const unlock = await locking.catch((error: Error) => {
    throw refusal(
      error.name === 'TimeoutError'
        ? `${quoted(name)} is open already, in this tab or another; close it there, or use another name and key`
        : `${quoted(name)} cannot be locked: ${reasonOf(error)}`,
    );
  });
  const database = await open(id).catch(async (error: unknown) => {
    await unlock();
    throw refusal(`${quoted(name)} cannot be opened: ${reasonOf(error)}`);
  });

  let closed = false;
  const table: UseStore = async (mode: string, use) => {
    if (closed) throw refusal(`${quoted(name)} is closed`);
    // By default a write is reported as done before it is on the disk.
    return use(database.transaction(TABLE, mode, { durability: 'strict' }).objectStore(TABLE));
  };
  return {
    entries: () => entries<string, Uint8Array>(table),
    set: (key, bytes) => set(key, bytes, table),
    delete: (key) => del(key, table),
    // IndexedDB itself puts the next owner's reads after the writes in hand.
    close() {
      closed = true;
      database.close();
      return unlock();
    },
  };
}

/** Gives the function that releases the lock. The browser releases it when the page goes. */
function lock(locks: Locks, id: string): Promise<() => Promise<void>> {
  return new Promise((granted, refused) => {
    const hold = (): Promise<void> => new Promise((release) => granted(() => (release(), held)));
    const held = locks.request(id, { signal: AbortSignal.timeout(LOCK_WAIT_MS) }, hold);
    held.catch(refused);
  });
}

async function open(id: string): Promise<Database> {
  const request = indexedDB.open(id);
  request.onupgradeneeded = () => request.result.createObjectStore(TABLE);
  return promisifyRequest<Database>(request);
}
