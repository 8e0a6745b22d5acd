import { FIELDS, type Ship } from '../../games/race/physics/ship.js';
import type { Sighting } from '../story/frame.js';

const MOST_BYTES = 64 * 1024 * 1024;
const SHIP_WORDS = FIELDS.length + 3;

/** A ship that was late with the tick is `behind`, and shown where it was last. */
type LiveSighting = Sighting & { behind: boolean };

/** Every ship at one tick. */
export class Still {
  private readonly words: Int32Array;

  constructor(
    readonly tick: number,
    sightings: readonly LiveSighting[],
  ) {
    this.words = new Int32Array(SHIP_WORDS * sightings.length);
    let at = 0;
    for (const { ship, targets, flying, behind } of sightings) {
      for (const field of FIELDS) this.words[at++] = ship[field];
      this.words[at++] = targets;
      this.words[at++] = Number(flying);
      this.words[at++] = Number(behind);
    }
  }

  get bytes(): number {
    return this.words.byteLength;
  }

  sighting(peer: number): LiveSighting {
    const ship = {} as Ship;
    let at = SHIP_WORDS * peer;
    for (const field of FIELDS) ship[field] = this.words[at++];
    const [targets, flying, behind] = this.words.subarray(at, at + 3);
    return { ship, targets, flying: flying === 1, behind: behind === 1 };
  }
}

/** A live match's past. When it grows too large, every other still is dropped. */
export class FrameBuffer {
  private kept: Still[];
  private spacing = 1;

  /** `newest` is of tick 0. */
  constructor(
    public newest: Still,
    private readonly mostBytes = MOST_BYTES,
  ) {
    this.kept = [newest];
  }

  /** Takes each tick in turn. */
  add(still: Still): void {
    this.newest = still;
    if (still.tick % this.spacing === 0) this.kept.push(still);
    if (this.kept.length * still.bytes <= this.mostBytes) return;
    this.kept = this.kept.filter((_, i) => i % 2 === 0);
    this.spacing *= 2;
  }

  /** The last that is kept, up to `tick`. */
  at(tick: number): Still {
    return tick >= this.newest.tick ? this.newest : this.kept[Math.floor(tick / this.spacing)];
  }

  /** One ship from tick `first` up to `to`, if every one of those ticks is kept. */
  flight(peer: number, first: number, to: number): Ship[] | undefined {
    if (this.spacing > 1 || to > this.kept.length) return undefined;
    const sightings = this.kept.slice(first, to).map((still) => still.sighting(peer));
    return sightings.some(({ behind }) => behind) ? undefined : sightings.map(({ ship }) => ship);
  }
}
