// The nodes' notes, on their way from the threads to the one scorer.
import type { NetworkSetup } from '../../net/network.js';
import type { Note } from '../../peer/machine.js';

/** The commonest notes go as numbers, since cloning an object would cost more than making it. */
const PLAIN = ['holds', 'called', 'upheld', 'sees', 'checked', 'verified'] as const;
const FIELDS = 5;
const [INLINE, PODIUM] = [1, 2];

/** How many of one thread's batches may wait for the scorer. A slow scorer would otherwise fill the memory. */
export const MOST_UNREAD = 8;

export interface NoteBatch {
  /** For each note: its time, its node, its place in `PLAIN` or −1, and two of its fields. */
  numbers: Float64Array<ArrayBuffer>;
  /** Those that are not plain. */
  objects: Note[];
  /** The thread has no more notes from before this. */
  untilMs: number;
}

/** By thread, in memory that all share: how many of its batches the scorer has yet to be handed. */
export class Backlog {
  static for(threads: number): Backlog {
    return new Backlog(new Int32Array(new SharedArrayBuffer(4 * threads)));
  }

  constructor(readonly unread: Int32Array) {}

  /** Before a batch is sent. It blocks the thread while the scorer is too far behind. */
  add(thread: number): void {
    const { unread } = this;
    Atomics.add(unread, thread, 1);
    while (Atomics.load(unread, thread) === MOST_UNREAD) Atomics.wait(unread, thread, MOST_UNREAD);
  }

  read(thread: number): void {
    Atomics.sub(this.unread, thread, 1);
    Atomics.notify(this.unread, thread);
  }
}

/** A thread's end. */
export class NoteWriter {
  private numbers: number[] = [];
  private objects: Note[] = [];

  get size(): number {
    return this.numbers.length / FIELDS;
  }

  readonly observe: NetworkSetup['observe'] = (node, note, atMs) => {
    const add = (first = 0, second = 0): void =>
      void this.numbers.push(
        atMs,
        node,
        (PLAIN as readonly string[]).indexOf(note.what),
        first,
        second,
      );
    switch (note.what) {
      case 'holds':
      case 'called':
      case 'upheld':
        return add(note.mover, note.epoch);
      case 'sees':
        return add(note.mover, note.tick);
      case 'checked':
        return add(note.samples, note.inline ? INLINE : note.podium ? PODIUM : 0);
      case 'verified':
        return add(note.signatures);
      default:
        this.objects.push(note);
        return add();
    }
  };

  take(untilMs: number): NoteBatch {
    const batch = { numbers: Float64Array.from(this.numbers), objects: this.objects, untilMs };
    [this.numbers, this.objects] = [[], []];
    return batch;
  }
}

/** One thread's notes that have yet to be observed. */
class NoteReader {
  untilMs = 0;
  private readonly batches: NoteBatch[] = [];
  private at = 0;
  private objectsRead = 0;

  add(batch: NoteBatch): void {
    if (batch.numbers.length > 0) this.batches.push(batch);
    this.untilMs = batch.untilMs;
  }

  get atMs(): number {
    return this.batches.length > 0 ? this.batches[0].numbers[this.at] : Infinity;
  }

  get node(): number {
    return this.batches[0].numbers[this.at + 1] | 0;
  }

  read(): Note {
    const { numbers, objects } = this.batches[0];
    const kind = numbers[this.at + 2];
    const note =
      kind < 0
        ? objects[this.objectsRead++]
        : plainNote(PLAIN[kind], numbers[this.at + 3] | 0, numbers[this.at + 4] | 0);
    if ((this.at += FIELDS) < numbers.length) return note;
    this.batches.shift();
    this.at = this.objectsRead = 0;
    return note;
  }
}

function plainNote(what: (typeof PLAIN)[number], first: number, second: number): Note {
  if (what === 'checked')
    return {
      what,
      samples: first,
      inline: second === INLINE || undefined,
      podium: second === PODIUM || undefined,
    };
  if (what === 'verified') return { what, signatures: first };
  return what === 'sees'
    ? { what, mover: first, tick: second }
    : { what, mover: first, epoch: second };
}

/** The scorer's end. It observes the notes in the order in which one thread would have made them. */
export class NoteMerger {
  private readonly readers: NoteReader[];

  constructor(
    threads: number,
    private readonly observe: NetworkSetup['observe'],
  ) {
    this.readers = Array.from({ length: threads }, () => new NoteReader());
  }

  /** Returns the time up to which all have now been observed. */
  add(thread: number, batch: NoteBatch): number {
    const { readers } = this;
    readers[thread].add(batch);
    const untilMs = Math.min(...readers.map((reader) => reader.untilMs));
    for (;;) {
      const next = readers.reduce(sooner);
      const { atMs } = next;
      if (atMs >= untilMs) return untilMs;
      const { node } = next;
      do this.observe(node, next.read(), atMs);
      while (next.atMs === atMs && next.node === node);
    }
  }
}

function sooner(a: NoteReader, b: NoteReader): NoteReader {
  return b.atMs < a.atMs || (b.atMs === a.atMs && b.atMs < Infinity && b.node < a.node) ? b : a;
}
