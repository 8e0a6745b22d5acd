// Judges samples that are less than a stride apart, and rows that repeat a stamp. The strides alone
// compare a sample only with every nth, so a jump that recurs in step with them would never show.
//
// Over so short a time, noise and a late stamp would read as a great speed or thrust. So each interval
// counts as a longer one. That can only lower the figure, which is therefore still a true lower bound.
import { length, type Vector } from '../../games/race/physics/vector.js';
import { GAP } from './gap.js';
import { brief, CLOSE, interval, STRIDES_S, type Meter } from './meter.js';
import type { Precision } from './precision.js';
import type { Ring } from './ring.js';

const STRIDE_S = STRIDES_S[0];
/** As long as the stride's own intervals can be, so that jitter weighs no more here than there. */
const BASE_S = 2 * STRIDE_S;
/** Neighbours may have been stamped in a bunch, on arrival, and so count as this far apart. */
const NEIGHBOURS_S = STRIDES_S[1];

/** A rounded clock can look even for its first few samples, but seldom for this many. */
const OPENING_SAMPLES = 32;
/** A clock that seems to step by more than this may only have paused. */
const COARSEST_CLOCK_S = 1;
/** After this many repeated stamps, the clock's step is taken as known. */
const MOST_HELD_REPEATS = 1024;

/** A sample that lies `off` metres from the free fall between two others. */
interface Bend {
  /** When the first and the last of the three are. */
  startS: number;
  t: number;
  off: number;
  speed: number;
  /** The metres that 1 m/s² explains. */
  area: number;
  /** To the nearer of the two. */
  seconds: number;
}

/** Rows on one stamp, `metres` apart by each of the speeds' meters, and the interval beside them that gives their speed. */
interface Repeat {
  t: number;
  metres: number[];
  speed: number;
  seconds: number;
}

export class CloseSamples {
  /** The track is cut into spans of a stride. This is when the latest began. */
  private spanStart = 0;
  /** The last sample before the latest span, and before the span before it. */
  private base = -1;
  private earlierBase = -1;
  /** How far from the newest sample the furthest row on its stamp lies, by each of `speeds`. */
  private repeatMetres?: number[];
  /** These were judged leniently, and are judged again once more of the clock is seen. */
  private readonly heldBends: Bend[] = [];
  private readonly heldRepeats: Repeat[] = [];

  constructor(
    private readonly ring: Ring,
    private readonly precision: Precision,
    private readonly gravity: Vector,
    private readonly accel: Meter,
    /** That of the whole speed comes first. */
    private readonly speeds: readonly Meter[],
  ) {}

  /**
   * Holds the ring's newest sample against its neighbours, which finds a jump even between two gaps,
   * and against its span's base, which finds a swerve made of many small steps.
   */
  add(): void {
    const { ring } = this;
    const newest = ring.count - 1;
    const t = ring.timeOf(newest);
    if (newest === 0) return void ([this.spanStart, this.base, this.earlierBase] = [t, -1, -1]);
    const previous = ring.timeOf(newest - 1);
    if (t - this.spanStart >= STRIDE_S) {
      this.spanStart = t;
      this.earlierBase = this.base;
      this.base = newest - 1;
    }
    if (this.base >= 0 && t - ring.timeOf(this.base) < STRIDE_S)
      this.measure(this.earlierBase, this.base, BASE_S);
    if (t - previous < STRIDE_S || (newest > 1 && previous - ring.timeOf(newest - 2) < STRIDE_S))
      this.measure(newest - 2, newest - 1, NEIGHBOURS_S);
    if (ring.count === OPENING_SAMPLES) this.settleBends();
  }

  /** Call it after the track's last row, and before an excuse. */
  finish(): void {
    this.settleRepeat(this.ring.count - 1);
    this.settleBends();
    for (const repeat of this.heldRepeats.splice(0)) this.judgeRepeat(repeat);
  }

  /** Another row on the newest sample's stamp. It is judged once the next sample shows the speed. */
  repeat(x: number, y: number, z: number): void {
    const { values } = this.ring;
    const at = this.ring.indexOf(this.ring.count - 1);
    const metres = this.speeds.map((meter, i) =>
      Math.max(
        this.repeatMetres?.[i] ?? 0,
        meter.lengthOf(x - values[at + 1], y - values[at + 2], z - values[at + 3]),
      ),
    );
    if (metres[0] > 0) this.repeatMetres = metres;
  }

  /** Judges the rows that repeated the stamp of `sample`, if any did. */
  settleRepeat(sample: number): void {
    if (!this.repeatMetres) return;
    if (this.ring.count > 1) this.measureRepeat(sample, this.repeatMetres);
    this.repeatMetres = undefined;
  }

  /** As the strides do, up to the newest sample, but no interval counts as less than `least`. */
  private measure(first: number, middle: number, least: number): void {
    const { ring, precision, gravity } = this;
    const { values } = ring;
    const newest = ring.count - 1;
    const a = ring.indexOf(first);
    const b = ring.indexOf(middle);
    const c = ring.indexOf(newest);
    const after = values[c] - values[b];
    const metres = ring.distance(middle, newest);
    for (let i = 0; after < STRIDE_S && i < this.speeds.length; i++) {
      const meter = this.speeds[i];
      const way = meter.lengthOf(
        values[c + 1] - values[b + 1],
        values[c + 2] - values[b + 2],
        values[c + 3] - values[b + 3],
      );
      const speed = way / least;
      const slack = (2 * (precision.tolerance + precision.speedClockError * speed)) / least;
      if (meter.breaks(CLOSE, speed, speed - slack, values[b], values[c])) {
        const what = `it goes ${brief(way)} m in ${interval(after)}; even over ${interval(least)} it would move`;
        meter.report(CLOSE, values[c], what, speed);
      }
    }
    if (first < 0) return;

    // How far the middle sample lies from the free fall that joins the other two.
    const before = values[b] - values[a];
    const share = before / (before + after);
    const fall = (before * after) / 2;
    const x =
      values[a + 1] - values[b + 1] + share * (values[c + 1] - values[a + 1]) - fall * gravity[0];
    const y =
      values[a + 2] - values[b + 2] + share * (values[c + 2] - values[a + 2]) - fall * gravity[1];
    const z =
      values[a + 3] - values[b + 3] + share * (values[c + 3] - values[a + 3]) - fall * gravity[2];
    const off = Math.sqrt(x * x + y * y + z * z);
    const bend = {
      startS: values[a],
      t: values[c],
      off,
      speed: (ring.distance(first, middle) + metres) / (before + after),
      area: (Math.max(before, least) * Math.max(after, least)) / 2,
      seconds: Math.min(before, after),
    };
    const early = ring.count < OPENING_SAMPLES && precision.clockError < precision.mostClockError;
    if (early) this.heldBends.push(bend);
    this.judgeBend(bend, early ? precision.mostClockError : precision.clockError);
  }

  private settleBends(): void {
    for (const bend of this.heldBends.splice(0)) this.judgeBend(bend, this.precision.clockError);
  }

  private judgeBend({ startS, t, off, speed, area, seconds }: Bend, clockError: number): void {
    const error = this.precision.tolerance + clockError * speed;
    if (this.measured(startS, t, off / area, (off - 2 * error) / area, area / 2)) {
      const what = `a position is ${brief(off)} m out of line with one ${interval(seconds)} from it, which needs at least`;
      this.accel.report(CLOSE, t, what, off / area);
    }
  }

  private measureRepeat(sample: number, metres: number[]): void {
    const { ring } = this;
    const t = ring.timeOf(sample);
    const before = sample > 0 ? t - ring.timeOf(sample - 1) : Infinity;
    const after = sample < ring.count - 1 ? ring.timeOf(sample + 1) - t : Infinity;
    // The speed is taken from the interval that the row lies in, unless that is a gap.
    const [other, seconds] = after < GAP * before ? [sample + 1, after] : [sample - 1, before];
    // A rounded interval can understate the speed, so the track's peak counts too.
    const over = Math.max(seconds, STRIDE_S / 2);
    const speed = Math.max(ring.distance(sample, other) / over, this.speeds[0].peaks[0]);
    const repeat = { t, metres, speed, seconds };
    this.judgeRepeat(repeat);
    // The shortest interval so far may be a pause, and not the clock's step.
    if (this.precision.shortest > BASE_S && this.heldRepeats.length < MOST_HELD_REPEATS)
      this.heldRepeats.push(repeat);
  }

  /** A coarse clock gives one stamp to rows up to a step apart, so that much flight is allowed. */
  private judgeRepeat({ t, metres, speed, seconds }: Repeat): void {
    const { tolerance, shortest } = this.precision;
    const step = Math.max(shortest, BASE_S);
    // A long pause would excuse any jump. What only the pause excuses is not proved, nor is it clean.
    const usualStep = Math.min(step, COARSEST_CLOCK_S);
    const what = `it is in two places ${brief(metres[0])} m apart at one time`;
    const doubt = `at ${Number(t.toFixed(3))} s ${what}, and a pause beside them hides how fast it moved`;
    this.speeds.forEach((meter, i) => {
      const [least, proved] = [metres[i] / step, metres[i] - 2 * tolerance];
      if (meter.breaks(CLOSE, least, proved / step, t, t))
        meter.report(CLOSE, t, `${what}; even over ${interval(step)} it would move`, least);
      meter.suspect(proved / usualStep, doubt);
    });

    const needed = (over: number, beside: number) => {
      const area = (over * (over + Math.max(beside, STRIDE_S))) / 2;
      const accel = (metres[0] - speed * over) / area - length(this.gravity);
      return { area, accel, needs: accel - (4 * tolerance) / area };
    };
    const { area, accel, needs } = needed(step, seconds);
    if (this.measured(t, t, accel, needs, area / 4))
      this.accel.report(CLOSE, t, `${what}, which needs at least`, accel);
    this.accel.suspect(needed(usualStep, Math.min(seconds, GAP * usualStep)).needs, doubt);
  }

  /** Whether a violation begins. */
  private measured(
    startS: number,
    t: number,
    accel: number,
    needs: number,
    metresPerUnit: number,
  ): boolean {
    this.accel.explain(needs, this.precision.tolerance, metresPerUnit);
    return this.accel.breaks(CLOSE, accel, needs, startS, t);
  }
}
