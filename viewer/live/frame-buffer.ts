import { FIELDS, type Ship } from '../../games/race/physics/ship.js';
import type { ShipState } from '../story/frame.js';

const MOST_BYTES = 64 * 1024 * 1024;
const SHIP_WORDS = FIELDS.length + 3;

/** A ship that was late with the tick is `behind`, and shown where it was last. */
type LiveShipState = ShipState & { behind: boolean };

/** Every ship at one tick. */
export class Snapshot {
  private readonly words: Int32Array;
  /** The same memory, since a module's score need not be whole. */
  private readonly floats: Float32Array;

  constructor(
    readonly tick: number,
    states: readonly LiveShipState[],
  ) {
    this.words = new Int32Array(SHIP_WORDS * states.length);
    this.floats = new Float32Array(this.words.buffer);
    let at = 0;
    for (const { ship, targets, flying, behind } of states) {
      for (const field of FIELDS) this.words[at++] = ship[field];
      this.floats[at++] = targets;
      this.words[at++] = Number(flying);
      this.words[at++] = Number(behind);
    }
  }

  get bytes(): number {
    return this.words.byteLength;
  }

  shipState(peer: number): LiveShipState {
    const ship = {} as Ship;
    let at = SHIP_WORDS * peer;
    for (const field of FIELDS) ship[field] = this.words[at++];
    const [flying, behind] = this.words.subarray(at + 1, at + 3);
    return { ship, targets: this.floats[at], flying: flying === 1, behind: behind === 1 };
  }
}

/** A live match's past ticks. When they take too much memory, every second snapshot is dropped. */
export class FrameBuffer {
  private kept: Snapshot[];
  private spacing = 1;

  /** `newest` starts as the snapshot of tick 0. */
  constructor(
    public newest: Snapshot,
    private readonly mostBytes = MOST_BYTES,
  ) {
    this.kept = [newest];
  }

  /** Add every tick, in order. */
  add(snapshot: Snapshot): void {
    this.newest = snapshot;
    if (snapshot.tick % this.spacing === 0) this.kept.push(snapshot);
    if (this.kept.length * snapshot.bytes <= this.mostBytes) return;
    this.kept = this.kept.filter((_, i) => i % 2 === 0);
    this.spacing *= 2;
  }

  /** The latest snapshot that is kept, at or before `tick`. */
  at(tick: number): Snapshot {
    return tick >= this.newest.tick ? this.newest : this.kept[Math.floor(tick / this.spacing)];
  }

  /** One ship from tick `first` up to `to`, if every one of those ticks is kept. */
  flight(peer: number, first: number, to: number): Ship[] | undefined {
    if (this.spacing > 1 || to > this.kept.length) return undefined;
    const states = this.kept.slice(first, to).map((snapshot) => snapshot.shipState(peer));
    return states.some(({ behind }) => behind) ? undefined : states.map(({ ship }) => ship);
  }
}
