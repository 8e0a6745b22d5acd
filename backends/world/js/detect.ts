import { touch } from '../../../games/race/physics/contact.js';
import { tooManyPairs } from '../capacity.js';
import { blankBody, bodyAt } from '../columns.js';
import { canTouch } from '../reference.js';
import type { Bodies, Detector, Pairs, Space } from '../world.js';
import { BODY, BOX_WORDS, Grid, SIZE, type Level } from './grid.js';

const [lower, higher] = [blankBody(), blankBody()];

/** The first box from `from` on that overlaps `own`, or else `to`. All are offsets into `boxes`. */
function nextOverlap(boxes: Int32Array, own: number, from: number, to: number): number {
  const [x, y, z] = [boxes[own], boxes[own + 1], boxes[own + 2]];
  const [sx, sy, sz] = [boxes[own + SIZE], boxes[own + SIZE + 1], boxes[own + SIZE + 2]];
  for (let box = from; box < to; box += BOX_WORDS) {
    const dx = (x + sx - boxes[box]) | 0;
    const dy = (y + sy - boxes[box + 1]) | 0;
    const dz = (z + sz - boxes[box + 2]) | 0;
    // Test the signs together, so that there is one branch, and it is seldom taken.
    const x1 = sx + boxes[box + SIZE] - dx;
    const y1 = sy + boxes[box + SIZE + 1] - dy;
    const z1 = sz + boxes[box + SIZE + 2] - dz;
    if ((dx | dy | dz | x1 | y1 | z1) >= 0) return box;
  }
  return to;
}

export class JsDetector implements Detector {
  private readonly grid: Grid;
  private pairs = new Uint32Array(16);
  private words = 0;

  constructor(
    private readonly space: Space,
    private readonly mostPairs: number,
  ) {
    this.grid = new Grid(space.bodies);
  }

  detect(bodies: Bodies): Pairs {
    const { grid } = this;
    this.words = 0;
    grid.sweep(bodies);
    grid.sort();
    let finer = 0;
    for (const level of grid.levels) {
      finer += level.boxes * BOX_WORDS;
      for (let own = 0; own < finer; own += BOX_WORDS) this.search(bodies, own, level);
    }
    return this.pairs.subarray(0, this.words);
  }

  detectAllPairs(bodies: Bodies): Pairs {
    const { swept } = this.grid;
    const end = swept.length;
    this.words = 0;
    this.grid.sweep(bodies);
    for (let own = 0; own < end; own += BOX_WORDS) {
      for (let box = own; (box = nextOverlap(swept, own, box + BOX_WORDS, end)) < end;)
        this.tryPair(bodies, swept[own + BODY], swept[box + BODY]);
    }
    return this.pairs.subarray(0, this.words);
  }

  /** Looks in every cell of `level` that could hold the low corner of a box that overlaps `own`. */
  private search(bodies: Bodies, own: number, level: Level): void {
    const { sorted } = this.grid;
    const { shift, widest } = level;
    const x0 = (sorted[own] - widest) >> shift;
    const y0 = (sorted[own + 1] - widest) >> shift;
    const z0 = (sorted[own + 2] - widest) >> shift;
    const x1 = (sorted[own] + sorted[own + SIZE]) >> shift;
    const y1 = (sorted[own + 1] + sorted[own + SIZE + 1]) >> shift;
    const z1 = (sorted[own + 2] + sorted[own + SIZE + 2]) >> shift;
    for (let z = z0; ; z = z1) {
      for (let y = y0; ; y = y1) {
        const first = level.bucketOf(x0, y, z);
        const last = level.bucketOf(x1, y, z);
        const apart = (last - first) >>> 0 > 1;
        this.scan(bodies, own, first, apart ? first : last, shift, y, z);
        if (apart) this.scan(bodies, own, last, last, shift, y, z);
        if (y === y1) break;
      }
      if (z === z1) break;
    }
  }

  /** A pair is found by the earlier of its boxes, and in the later's own row: rows share buckets. */
  private scan(
    bodies: Bodies,
    own: number,
    first: number,
    last: number,
    shift: number,
    y: number,
    z: number,
  ): void {
    const { sorted, starts } = this.grid;
    const end = starts[last + 1] * BOX_WORDS;
    for (
      let box = Math.max(starts[first] * BOX_WORDS, own + BOX_WORDS);
      box < end;
      box += BOX_WORDS
    ) {
      box = nextOverlap(sorted, own, box, end);
      if (box < end && sorted[box + 1] >> shift === y && sorted[box + 2] >> shift === z)
        this.tryPair(bodies, sorted[own + BODY], sorted[box + BODY]);
    }
  }

  private tryPair(bodies: Bodies, a: number, b: number): void {
    const [i, j] = [Math.min(a, b), Math.max(a, b)];
    bodyAt(bodies, i, lower);
    bodyAt(bodies, j, higher);
    if (!canTouch(lower, higher, this.space) || !touch(lower, higher, -1)) return;
    if (this.words === 2 * this.mostPairs) throw tooManyPairs(this.mostPairs);
    if (this.words === this.pairs.length) {
      const grown = new Uint32Array(2 * this.words);
      grown.set(this.pairs);
      this.pairs = grown;
    }
    this.pairs[this.words++] = i;
    this.pairs[this.words++] = j;
  }
}
