import { SHIP_FLOATS, type MatchInfo } from '../api.js';

export const SHIP_STRIDE = SHIP_FLOATS.length;
/** Where each of a ship's floats lies, from the ship's first. */
export const FIELD = Object.fromEntries(SHIP_FLOATS.map((name, i) => [name, i])) as Record<
  (typeof SHIP_FLOATS)[number],
  number
>;

/** Where a ship's floats start in a frame. */
export function shipAt(ship: number): number {
  return 1 + ship * SHIP_STRIDE;
}

/** The few frames that a page holds at one time, in order of tick. There may be gaps. */
export class Frames {
  readonly frameFloats: number;
  private readonly ships: number;
  private held: Float32Array[] = [];

  constructor(info: MatchInfo) {
    this.ships = info.ships.length;
    this.frameFloats = shipAt(this.ships) + 3 * info.bodies.length;
  }

  get newestTick(): number | undefined {
    return this.held.at(-1)?.[0];
  }

  /** Takes one frame, or several end to end. */
  add(floats: Float32Array): void {
    for (let end = this.frameFloats; end <= floats.length; end += this.frameFloats) {
      const frame = floats.subarray(end - this.frameFloats, end);
      const after = this.firstAfter(frame[0]);
      if (this.held[after - 1]?.[0] !== frame[0]) this.held.splice(after, 0, frame);
    }
  }

  /** Forgets every frame outside these ticks. */
  keep(from: number, to: number): void {
    this.held = this.held.filter((frame) => frame[0] >= from && frame[0] <= to);
  }

  atOrBefore(tick: number): Float32Array | undefined {
    return this.held[this.firstAfter(tick) - 1];
  }

  /** Fills `pose` with a frame for any moment, from the frames on either side. False if none is held. */
  blend(tick: number, pose: Float32Array): boolean {
    if (this.held.length === 0) return false;
    const after = this.firstAfter(tick);
    const [a, b] = [this.held[Math.max(0, after - 1)], this.held[after]];
    pose.set(a);
    if (!b || a === b) return true;

    const share = (tick - a[0]) / (b[0] - a[0]);
    const mix = (from: number, to: number, sign = 1): void => {
      for (let i = from; i < to; i++) pose[i] += (sign * b[i] - a[i]) * share;
    };
    pose[0] = tick;
    for (let ship = 0; ship < this.ships; ship++) {
      const at = shipAt(ship);
      // A quaternion and its negative are one orientation: turn by the shorter way.
      let dot = 0;
      for (let i = at + FIELD.qw; i <= at + FIELD.qz; i++) dot += a[i] * b[i];
      mix(at, at + FIELD.qw);
      mix(at + FIELD.qw, at + FIELD.main, dot < 0 ? -1 : 1);
      mix(at + FIELD.main, at + FIELD.targets);
    }
    mix(shipAt(this.ships), this.frameFloats);
    return true;
  }

  private firstAfter(tick: number): number {
    let [low, high] = [0, this.held.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.held[middle][0] <= tick) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
