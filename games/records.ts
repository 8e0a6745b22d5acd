// Segments end to end in one buffer, so that a device takes thousands of them in one copy.

/** A page ends once it has this many words. A staging buffer takes whole pages. */
const PAGE_WORDS = 1 << 12;

/** Where a page begins. */
export interface Page {
  record: number;
  word: number;
}

/** A record for each segment, and blocks that they share. Nothing refers to another page. */
export interface Records {
  readonly words: Int32Array;
  /** Where each record is among the words. */
  readonly starts: Int32Array;
  /** The last one is empty, and marks the end. */
  readonly pages: readonly Page[];
}

export function wordsFor(bytes: number): number {
  return (bytes + 3) >> 2;
}

/** A buffer of its own would take a tenth of the time of a small call, so those share one. */
const SLAB_WORDS = 1 << 13;
let slab = { buffer: new ArrayBuffer(0), used: SLAB_WORDS };

/** Zeroed. */
function allocate(count: number): Int32Array {
  if (count > SLAB_WORDS / 4) return new Int32Array(count);
  if (slab.used + count > SLAB_WORDS) slab = { buffer: new ArrayBuffer(4 * SLAB_WORDS), used: 0 };
  slab.used += count;
  return new Int32Array(slab.buffer, 4 * (slab.used - count), count);
}

function bytesOf({ buffer, byteOffset, byteLength }: Int32Array): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

export class RecordWriter {
  /** Both are replaced as they grow, so read them after `reserve`. */
  words: Int32Array;
  private bytes: Uint8Array;
  private readonly starts: Int32Array;
  private readonly pages: Page[] = [];
  private records = 0;
  private length = 0;

  constructor(records: number, expectedWords: number) {
    this.starts = new Int32Array(records);
    this.words = allocate(expectedWords);
    this.bytes = bytesOf(this.words);
  }

  /** Call it before each segment. If it is true, shared blocks must be written again. */
  turnsPage(): boolean {
    const { pages, records, length } = this;
    if (records > 0 && length - pages[pages.length - 1].word < PAGE_WORDS) return false;
    pages.push({ record: records, word: length });
    return true;
  }

  /** Returns where the new words are. They are zero. */
  reserve(count: number): number {
    const at = this.length;
    this.length += count;
    if (this.length > this.words.length) {
      const grown = new Int32Array(2 * this.length);
      grown.set(this.words);
      [this.words, this.bytes] = [grown, bytesOf(grown)];
    }
    return at;
  }

  /** The same, for a segment's own record. */
  reserveRecord(count: number): number {
    return (this.starts[this.records++] = this.reserve(count));
  }

  putBytes(bytes: Uint8Array, word: number): void {
    this.bytes.set(bytes, 4 * word);
  }

  finish(): Records {
    const { words, starts, pages } = this;
    pages.push({ record: this.records, word: this.length });
    return { words, starts, pages };
  }
}
