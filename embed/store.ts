// What a player keeps so that it can come back, and the order in which that is written.
import { InputError } from '../io/input-error.js';
import { reasonOf } from '../io/reason.js';
import { tryDecode } from '../protocol/codec.js';
import type { Bytes } from '../protocol/crypto.js';
import { StoredPlayer } from './generated/join.js';

const VERSION = 1;
const PLAYER_KEY = 'player';

type Entries = Iterable<[key: string, bytes: Uint8Array]>;

/** Bytes by key, for one player at a time. A `Map` is one, for as long as its program runs. */
export interface Store {
  entries(): Entries | Promise<Entries>;
  /** The bytes must outlast a crash once it has returned, or once the promise that it returns has settled. */
  set(key: string, bytes: Uint8Array): unknown;
  delete(key: string): unknown;
}

/** Each store's matches that are being played. Two players on one would sign the same epochs. */
const inUse = new WeakMap<Store, Set<string>>();

/** One match's part of a store. Without a store it keeps nothing, and nothing waits for it. */
export class MatchStore {
  private readonly keys: Set<string>;
  /** Only the last write to a key is made, so a slow disk costs time and no memory. */
  private unwritten = new Map<string, Bytes>();
  private waiting: (() => void)[] = [];
  private writing?: Promise<void>;

  private constructor(
    private readonly store: Store | undefined,
    private readonly matchId: string,
    /** As it was when it was opened. */
    readonly stored: ReadonlyMap<string, Bytes>,
  ) {
    this.keys = new Set(stored.keys());
  }

  /** Throws an InputError. */
  static async open(store: Store | undefined, matchId: string): Promise<MatchStore> {
    const stored = new Map<string, Bytes>();
    if (!store) return new MatchStore(store, matchId, stored);
    const matches = inUse.get(store) ?? new Set<string>();
    if (matches.has(matchId)) throw refusal('a player of this match is using it already');
    inUse.set(store, matches.add(matchId));
    try {
      for (const [key, bytes] of await store.entries())
        if (key.startsWith(`${matchId}/`))
          stored.set(key.slice(matchId.length + 1), new Uint8Array(bytes));
    } catch (error) {
      matches.delete(matchId);
      throw refusal(`it cannot be read: ${reasonOf(error)}`);
    }
    // The rest are left over from a player that has finished.
    const kept = new MatchStore(store, matchId, stored);
    if (!stored.has(PLAYER_KEY)) await kept.clear().then(() => stored.clear());
    return kept;
  }

  /** Undefined if nobody has played this match on it. Throws an InputError. */
  get player(): StoredPlayer | undefined {
    const bytes = this.stored.get(PLAYER_KEY);
    if (!bytes) return undefined;
    const player = tryDecode(StoredPlayer, bytes);
    if (player?.version === VERSION) return player;
    throw refusal(
      player?.version
        ? `it has version ${player.version}, and this program reads version ${VERSION}`
        : 'its record of this match is damaged',
    );
  }

  keepPlayer(player: Omit<StoredPlayer, 'version'>): Promise<void> {
    return this.set(PLAYER_KEY, StoredPlayer.encode({ version: VERSION, ...player }));
  }

  /** Rejects with an InputError, after which nothing more is written or sent. */
  set(key: string, bytes: Bytes): Promise<void> {
    if (!this.store) return Promise.resolve();
    this.keys.add(key);
    this.unwritten.delete(key);
    this.unwritten.set(key, bytes);
    return (this.writing ??= this.write(this.store));
  }

  /** Calls `send` once all that has been set is safe. */
  afterWrites(send: () => void): void {
    if (this.writing) this.waiting.push(send);
    else send();
  }

  /** Settles once all that has been set is safe, or has failed. */
  async flushed(): Promise<void> {
    await this.writing?.catch(() => undefined);
  }

  /** With `forget`, the player cannot come back. */
  async close(forget: boolean): Promise<void> {
    await this.flushed();
    try {
      if (forget) await this.clear();
    } finally {
      if (this.store) inUse.get(this.store)!.delete(this.matchId);
    }
  }

  /** The secret goes first, so that nobody comes back to half a chain. */
  private async clear(): Promise<void> {
    if (this.keys.size === 0) return;
    for (const key of new Set([PLAYER_KEY, ...this.keys]))
      await this.store!.delete(`${this.matchId}/${key}`);
    this.keys.clear();
  }

  private async write(store: Store): Promise<void> {
    // The rest of the event's effects join this batch.
    await Promise.resolve();
    while (this.unwritten.size > 0) {
      const [batch, sends] = [this.unwritten, this.waiting];
      [this.unwritten, this.waiting] = [new Map<string, Bytes>(), []];
      try {
        for (const [key, bytes] of batch) await store.set(`${this.matchId}/${key}`, bytes.slice());
      } catch (error) {
        throw refusal(`it cannot be written: ${reasonOf(error)}`);
      }
      for (const send of sends) send();
    }
    this.writing = undefined;
    for (const send of this.waiting.splice(0)) send();
  }
}

function refusal(problem: string): InputError {
  return new InputError({ source: 'store' }, problem);
}
