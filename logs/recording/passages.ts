// The bodies that a mover met, as format 2 stores them: PASSAGE_FIELDS, a word each.
import type { Around } from '../../games/race/physics/around.js';
import type { Neighbour } from '../../games/race/physics/push.js';
import { PASSAGE_FIELDS, passageAt, type Passage } from '../../games/race/physics/scene.js';

const STATE = PASSAGE_FIELDS.filter((field) => field !== 'first' && field !== 'last');

/** Gathers one block's passages. A body that flies straight on from tick to tick makes only one. */
export class PassageLog {
  private passages: Passage[] = [];
  private readonly latest = new Map<number | undefined, Passage>();

  /** Only the wells, and what was touched, have any part in a push. */
  add(tick: number, { neighbours, touched }: Around): void {
    for (const other of neighbours) if (other.pull !== 0) this.meet(tick, other);
    for (const other of touched) if (other.pull === 0) this.meet(tick, other);
  }

  take(): Int32Array {
    const words = new Int32Array(this.passages.length * PASSAGE_FIELDS.length);
    let at = 0;
    for (const passage of this.passages)
      for (const field of PASSAGE_FIELDS) words[at++] = passage[field];
    this.passages = [];
    this.latest.clear();
    return words;
  }

  private meet(tick: number, other: Neighbour): void {
    const before = this.latest.get(other.id);
    if (before?.last === tick - 1) {
      const due = passageAt(before, tick);
      if (STATE.every((field) => due[field] === other[field])) return void before.last++;
    }
    const passage = { ...other, first: tick, last: tick };
    this.passages.push(passage);
    this.latest.set(other.id, passage);
  }
}

/** With ticks counted from `origin`. */
export function readPassages(words: Int32Array, origin: number): Passage[] {
  return Array.from({ length: words.length / PASSAGE_FIELDS.length }, (_, i) => {
    const passage = {} as Passage;
    PASSAGE_FIELDS.forEach((field, f) => (passage[field] = words[i * PASSAGE_FIELDS.length + f]));
    passage.first -= origin;
    passage.last -= origin;
    return passage;
  });
}
