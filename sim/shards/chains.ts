// Every peer's podium note holds the same few chains, which are large. So a shard sends each chain
// once, and its notes name them by their order. A message holds one page, since a long match's whole
// chain could hold up a slow link until the other end took it for dead.
import { systemCrypto } from '../../net/crypto.js';
import type { Note } from '../../peer/machine.js';
import { keyOf, type Bytes } from '../../protocol/crypto.js';

type PodiumNote = Extract<Note, { what: 'podium' }>;

export type SentNote =
  Exclude<Note, PodiumNote> | (Omit<PodiumNote, 'chains'> & { chains?: number[] });

/** A shard's end. */
export class ChainSender {
  private readonly numbers = new Map<string, number>();

  constructor(private readonly send: (chain: number, page: Bytes) => void) {}

  /** The note without its chains. Those that are new are sent. */
  pack(note: Note): SentNote {
    if (note.what !== 'podium') return note;
    return { ...note, chains: note.chains?.map((pages) => this.numberOf(pages)) };
  }

  private numberOf(pages: Bytes[]): number {
    // Each segment holds the hash of the one before, so the last page stands for them all.
    const key = keyOf(systemCrypto.hash(...pages.slice(-1)));
    if (!this.numbers.has(key)) {
      for (const page of pages) this.send(this.numbers.size, page);
      this.numbers.set(key, this.numbers.size);
    }
    return this.numbers.get(key)!;
  }
}

/** The note as its node made it. `chains` has the pages that its shard has sent. */
export function unpack(note: SentNote, chains: ReadonlyMap<number, Bytes[]>): Note {
  if (note.what !== 'podium') return note;
  return { ...note, chains: note.chains?.map((number) => chains.get(number) ?? []) };
}
