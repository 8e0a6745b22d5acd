import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, open, readdir, readFile, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Pool } from '../../backends/pool.js';
import { fileError } from '../../io/files.js';
import { InputError } from '../../io/input-error.js';
import type { LockedStore } from './locked.js';

const ENTRY = /^((?:[a-z\d-]|%[\dA-F]{2})*)\.entry$/;
const DRAFTS = /^drafts-[\da-f-]{36}$/;
/** The holder renews its lock every second, so one this old is a dead process's. */
const STALE_MS = 3000;
/** Long enough for a lock to go stale. A new lock's time can be a second ahead. */
const RETRIES = { retries: 18, factor: 1, minTimeout: 250 };

/** Opens a store in `folder`, a file to a key, and locks it against other processes. Throws an InputError. */
export async function fileStore(folder: string): Promise<LockedStore> {
  if (typeof folder !== 'string' || folder === '')
    throw new InputError({ source: 'fileStore' }, 'this takes the path of a folder');
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    return await FileStore.open(await realpath(folder));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw fileError(folder, error);
    const advice = 'close it there, or use another folder and key';
    const problem = `this store is open already, in this process or another; ${advice}`;
    throw new InputError({ source: folder }, problem);
  }
}

/**
 * A lock that goes stale can be taken from a process that is only suspended. So every change passes
 * through a folder of drafts that is its owner's alone, and a new owner first removes all others.
 */
class FileStore implements LockedStore {
  private readonly drafts: string;
  private readonly draft: string;
  private readonly turns = new Pool([this]);
  private closed = false;

  private constructor(
    private readonly folder: string,
    private readonly unlock: () => Promise<void>,
  ) {
    this.drafts = join(folder, `drafts-${randomUUID()}`);
    this.draft = join(this.drafts, 'draft');
  }

  static async open(folder: string): Promise<FileStore> {
    // It listens for the process's signals from the moment that it is loaded.
    const { lock } = await import('proper-lockfile');
    const unlock = await lock(folder, {
      lockfilePath: join(folder, 'store.lock'),
      stale: STALE_MS,
      update: 1000,
      retries: RETRIES,
      // By default it ends the process. The next write fails if the store has another owner.
      onCompromised: () => undefined,
    });
    const store = new FileStore(folder, unlock);
    try {
      await mkdir(store.drafts, { mode: 0o700 });
      for (const name of await readdir(folder))
        if (DRAFTS.test(name) && name !== basename(store.drafts))
          await rm(join(folder, name), { recursive: true, force: true, maxRetries: 3 });
    } catch (error) {
      await unlock();
      throw error;
    }
    return store;
  }

  entries(): Promise<[string, Uint8Array][]> {
    return this.inTurn(async () => {
      const entries: [string, Uint8Array][] = [];
      for (const name of await readdir(this.folder)) {
        const key = ENTRY.exec(name)?.[1];
        if (key === undefined) continue;
        const bytes = await readFile(join(this.folder, name));
        entries.push([decodeURIComponent(key), new Uint8Array(bytes)]);
      }
      return entries;
    });
  }

  set(key: string, bytes: Uint8Array): Promise<void> {
    return this.inTurn(async () => {
      await writeFile(this.draft, bytes, { mode: 0o600, flush: true });
      await rename(this.draft, this.fileOf(key));
      await this.syncFolder();
    });
  }

  delete(key: string): Promise<void> {
    return this.inTurn(async () => {
      if (!existsSync(this.fileOf(key))) return;
      await rename(this.fileOf(key), this.draft);
      await rm(this.draft);
      await this.syncFolder();
    });
  }

  close(): Promise<void> {
    return this.turns.use(async () => {
      this.closed = true;
      if (!existsSync(this.drafts)) return;
      await rm(this.drafts, { recursive: true });
      // It fails if the lock has been removed, which leaves nothing to do.
      await this.unlock().catch(() => undefined);
    });
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const refusal = (problem: string): InputError =>
      new InputError({ source: this.folder }, problem);
    return this.turns.use(async () => {
      if (this.closed) throw refusal('this store is closed');
      return work().catch((error: unknown) => {
        if (existsSync(this.drafts)) throw fileError(this.folder, error);
        throw refusal(
          'this store has been removed, or opened elsewhere while this process stalled',
        );
      });
    });
  }

  /** Only characters that every file system keeps apart, so capitals are escaped too. */
  private fileOf(key: string): string {
    const name = encodeURIComponent(key).replace(/%..|[^a-z\d-]/g, (part) =>
      part.length > 1 ? part : `%${part.charCodeAt(0).toString(16).toUpperCase()}`,
    );
    return join(this.folder, `${name}.entry`);
  }

  /** A rename outlasts a power cut only once its folder is synced, which Windows does not allow. */
  private async syncFolder(): Promise<void> {
    if (process.platform === 'win32') return;
    const handle = await open(this.folder, 'r');
    await handle.sync().finally(() => handle.close());
  }
}
