// Swept boxes, sorted into uniform grids: one for each level of size. A box is in one cell, that of
// its low corner, and a cell is at least twice as wide as any box of its level. So whatever a box can
// meet, on its own level or a coarser one, is in at most two cells along each axis.
// Coordinates wrap, as they do in `touch`. simd/assembly/world/grid.ts is the same.
import { stride } from '../../../games/race/physics/contact.js';
import type { Bodies } from '../world.js';

/** A box is its low corner, its body's number, its size along each axis, and the largest of those. */
export const [BODY, SIZE, WIDTH, BOX_WORDS] = [3, 4, 7, 8];
/** A box's class is the number of bits in its width. */
const CLASSES = 31;
/** A level has at least this many buckets for each box, and less than twice as many. */
const BUCKETS_PER_BOX = 2;

export class Level {
  boxes = 0;
  widest = 0;
  firstBucket = 0;
  private mask = 0;
  private stepY = 0;
  private stepZ = 0;

  /** A cell is 2^`shift` wide. */
  constructor(readonly shift: number) {}

  /** Returns the index after the level's last bucket. */
  place(firstBucket: number): number {
    const spare = Math.clz32(BUCKETS_PER_BOX * this.boxes - 1);
    this.firstBucket = firstBucket;
    this.mask = -1 >>> spare;
    // Irrational fractions of the table, so that no regular layout of bodies collides in the hash.
    this.stepY = (0xd1b54a33 >>> spare) | 1;
    this.stepZ = (0xabc98389 >>> spare) | 1;
    return firstBucket + this.mask + 1;
  }

  /** The hash is linear, so that walking the buckets also visits their neighbours in order. */
  bucketOf(x: number, y: number, z: number): number {
    return (
      this.firstBucket + ((x + Math.imul(y, this.stepY) + Math.imul(z, this.stepZ)) & this.mask)
    );
  }
}

export class Grid {
  /** The boxes, in the order of their bodies. */
  readonly swept: Int32Array;
  /** The boxes, in the order of their buckets. */
  readonly sorted: Int32Array;
  /** Where each bucket's boxes start among the sorted. */
  readonly starts: Int32Array;
  /** The finest first, as are their buckets. */
  levels: Level[] = [];
  private readonly buckets: Int32Array;
  private readonly counts = new Int32Array(CLASSES);
  private readonly widths = new Int32Array(CLASSES);
  private readonly levelOf = new Array<Level>(CLASSES);

  constructor(private readonly count: number) {
    this.swept = new Int32Array(count * BOX_WORDS);
    this.sorted = new Int32Array(count * BOX_WORDS);
    this.starts = new Int32Array(2 * BUCKETS_PER_BOX * count + 1);
    this.buckets = new Int32Array(count);
  }

  sweep({ px, py, pz, vx, vy, vz, radius }: Bodies): void {
    const { swept, counts, widths } = this;
    counts.fill(0);
    widths.fill(0);
    for (let i = 0, box = 0; i < this.count; i++, box += BOX_WORDS) {
      const width = Math.max(
        this.span(box, px[i], stride(vx[i]), radius[i]),
        this.span(box + 1, py[i], stride(vy[i]), radius[i]),
        this.span(box + 2, pz[i], stride(vz[i]), radius[i]),
      );
      swept[box + BODY] = i;
      swept[box + WIDTH] = width;
      const bits = 32 - Math.clz32(width);
      counts[bits]++;
      if (width > widths[bits]) widths[bits] = width;
    }
  }

  private span(at: number, position: number, way: number, radius: number): number {
    const back = way & (way >> 31);
    this.swept[at] = position + back - radius;
    return (this.swept[at + SIZE] = 2 * (radius - back) + way);
  }

  /** A counting sort, so no cell can overflow. */
  sort(): void {
    const { swept, sorted, starts, buckets, levelOf, count } = this;
    const end = this.chooseLevels();
    starts.fill(0, 0, end + 1);
    for (let i = 0, box = 0; i < count; i++, box += BOX_WORDS) {
      const level = levelOf[32 - Math.clz32(swept[box + WIDTH])];
      const { shift } = level;
      buckets[i] = level.bucketOf(
        swept[box] >> shift,
        swept[box + 1] >> shift,
        swept[box + 2] >> shift,
      );
      starts[buckets[i]]++;
    }
    for (let bucket = 0, sum = 0; bucket <= end; bucket++) starts[bucket] = sum += starts[bucket];
    for (let i = 0; i < count; i++) {
      const to = --starts[buckets[i]] * BOX_WORDS;
      for (let word = 0; word < BOX_WORDS; word++) sorted[to + word] = swept[i * BOX_WORDS + word];
    }
  }

  /**
   * Each level costs every finer box a search, so a class joins the next unless it would crowd its
   * cells.
   */
  private chooseLevels(): number {
    const { counts, widths, levelOf } = this;
    this.levels = [];
    for (let bits = CLASSES - 1; bits >= 0; bits--) {
      if (counts[bits] === 0) continue;
      let level = this.levels.at(0);
      if (level?.shift !== bits + 2 || counts[bits] > 4 * level.boxes)
        this.levels.unshift((level = new Level(bits + 1)));
      level.boxes += counts[bits];
      level.widest = Math.max(level.widest, widths[bits]);
      levelOf[bits] = level;
    }
    return this.levels.reduce((bucket, level) => level.place(bucket), 0);
  }
}
