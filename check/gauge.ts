// The thrust kernel's test, in floating point and on a track's own stamps. Putting the samples on a
// grid of ticks first would blur them, and their range does not fit 32 bits. A divided difference is a
// weighted mean of the true acceleration, so it overstates nothing, however the samples are spaced.
import { STRIDES_MS } from '../kernels/thrust.js';
import { perAxis, scale, subtract, type Vector } from '../physics/vector.js';
import type { TrackSink } from '../trace/text/read.js';
import { acrossGap, type Kink } from './gap.js';
import { Precision } from './precision.js';
import type { Profile } from './profile.js';
import { judgementOf, type Judgement, type Measurement } from './result.js';
import type { CheckLimits } from './rules.js';

/** A little short, so that a clock which jitters about a stride is not taken at every other beat. */
const STRIDES_S = Float64Array.from(STRIDES_MS, (ms) => (0.99 * ms) / 1000);
const STRIDES = STRIDES_S.length;
/** An interval this many times the one before it is a gap. */
const GAP = 2.5;
/** The ring holds t, x, y and z of each sample. */
const WIDTH = 4;

/** A gap that has been crossed, and waits for a sample that shows the velocity after it. */
interface Crossing {
  entering: Kink;
  seconds: number;
  velocity: Vector;
  tolerance: number;
  endedAt: number;
  end: Vector;
}

class Meter implements Measurement {
  readonly peaks = new Float64Array(STRIDES).fill(-1);
  needs = 0;
  violation: Measurement['violation'];

  constructor(readonly limit: number | undefined) {}

  /** Whether this is the first violation. */
  breaks(stride: number, value: number, needs: number): boolean {
    if (value > this.peaks[stride]) this.peaks[stride] = value;
    if (needs <= this.needs) return false;
    this.needs = needs;
    return this.limit !== undefined && needs > this.limit && !this.violation;
  }
}

/** Judges one track as its samples come, keeping only the last second or so of them. */
export class Gauge implements TrackSink {
  readonly precision: Precision;
  readonly accel: Meter;
  readonly speed: Meter;
  /** When each gap ends that could not have been flown. */
  readonly leaps = new Set<number>();
  /** The error of position that would explain every triple that breaks the limit. */
  excuse = 0;
  private readonly gravity: Float64Array;
  private ring = new Float64Array(16 * WIDTH);
  private samples = 0;
  private seconds = 0;
  /** For each stride: the latest sample a stride before the newest, and the same again from there. */
  private readonly middles = new Int32Array(STRIDES).fill(-1);
  private readonly firsts = new Int32Array(STRIDES).fill(-1);
  private readonly crossings: (Crossing | undefined)[] = STRIDES_MS.map(() => undefined);

  constructor(
    { maxAccel, maxSpeed, tolerance }: CheckLimits,
    gravity: Vector,
    readonly profile?: Profile,
  ) {
    this.gravity = Float64Array.from(gravity);
    this.precision = new Precision(tolerance);
    this.accel = new Meter(maxAccel);
    this.speed = new Meter(maxSpeed);
  }

  get judgement(): Judgement {
    return judgementOf(this.samples, this.seconds, this.accel, this.speed);
  }

  /**
   * Each sample takes each of a triple's three places, with its nearest neighbours that are a stride
   * away. On an even clock that is one triple a sample, and on any clock no more than three.
   */
  add(t: number, x: number, y: number, z: number): void {
    const { precision, middles, firsts } = this;
    precision.seePosition(x, y, z);
    if (this.samples > 0) precision.seeInterval(t - this.seconds);
    this.keep(t, x, y, z);

    for (let stride = 0; stride < STRIDES; stride++) {
      const apart = STRIDES_S[stride];
      let middle = middles[stride];
      let first = firsts[stride];
      if (this.timeOf(middle + 1) <= t - apart) middle++;
      while (middle >= 0) {
        const latest = this.timeOf(middle) - apart;
        if (this.timeOf(first + 1) <= latest) first++;
        while (this.timeOf(first + 1) <= latest) this.measure(stride, first++, middle);
        this.measure(stride, first, middle);
        if (this.timeOf(middle + 1) > t - apart) break;
        middle++;
      }
      middles[stride] = middle;
      firsts[stride] = first;
    }
  }

  private timeOf(sample: number): number {
    return this.ring[(sample * WIDTH) & (this.ring.length - 1)];
  }

  /** The speed from `middle` to the newest sample, and unless `first` is -1, the acceleration. */
  private measure(stride: number, first: number, middle: number): void {
    const { ring, precision, gravity } = this;
    const mask = ring.length - 1;
    const a = (first * WIDTH) & mask;
    const b = (middle * WIDTH) & mask;
    const c = ((this.samples - 1) * WIDTH) & mask;
    const after = ring[c] - ring[b];
    const rate = 1 / after;
    const vx = (ring[c + 1] - ring[b + 1]) * rate;
    const vy = (ring[c + 2] - ring[b + 2]) * rate;
    const vz = (ring[c + 3] - ring[b + 3]) * rate;
    const speed = Math.sqrt(vx * vx + vy * vy + vz * vz);
    // To be wrong about the time is to be wrong about the position, by the way flown meanwhile.
    const slack = 2 * (precision.tolerance + precision.paceError * speed) * rate;
    if (this.speed.breaks(stride, speed, speed - slack)) this.sped(speed, after);
    if (first < 0) return;

    const before = ring[b] - ring[a];
    const earlierRate = 1 / before;
    const ux = (ring[b + 1] - ring[a + 1]) * earlierRate;
    const uy = (ring[b + 2] - ring[a + 2]) * earlierRate;
    const uz = (ring[b + 3] - ring[a + 3]) * earlierRate;
    const weight = 2 / (before + after);
    const ax = (vx - ux) * weight - gravity[0];
    const ay = (vy - uy) * weight - gravity[1];
    const az = (vz - uz) * weight - gravity[2];
    const accel = Math.sqrt(ax * ax + ay * ay + az * az);
    let error = precision.tolerance;
    if (precision.clockError > 0)
      error += precision.clockError * Math.max(speed, Math.sqrt(ux * ux + uy * uy + uz * uz));
    const needs = accel - 4 * error * rate * earlierRate;
    const excess = needs - (this.accel.limit ?? Infinity);
    if (excess > 0)
      this.excuse = Math.max(this.excuse, precision.tolerance + (excess * before * after) / 4);
    if (this.measured(stride, accel, needs))
      this.pushed(`its positions ${interval(Math.max(before, after))} apart need`, accel);

    if (this.crossings[stride]) this.leave(stride, [ring[c + 1], ring[c + 2], ring[c + 3]]);
    if (middle === this.samples - 2 && after > GAP * before) {
      this.crossings[stride] = {
        entering: { change: scale([ax, ay, az], 1 / weight), seconds: before },
        seconds: after,
        velocity: [vx, vy, vz],
        tolerance: error,
        endedAt: ring[c],
        end: [ring[c + 1], ring[c + 2], ring[c + 3]],
      };
    }
  }

  private keep(t: number, x: number, y: number, z: number): void {
    const oldest = Math.max(0, this.firsts[STRIDES - 1]);
    if ((this.samples - oldest) * WIDTH === this.ring.length) {
      // Twice over, so that every number finds its sample under the wider mask too.
      const ring = new Float64Array(2 * this.ring.length);
      ring.set(this.ring);
      ring.set(this.ring, this.ring.length);
      this.ring = ring;
    }
    const { ring } = this;
    const at = (this.samples * WIDTH) & (ring.length - 1);
    ring[at] = this.seconds = t;
    ring[at + 1] = x;
    ring[at + 2] = y;
    ring[at + 3] = z;
    this.samples++;
  }

  private leave(stride: number, position: Vector): void {
    const { entering, seconds: gap, velocity, tolerance, endedAt, end } = this.crossings[stride]!;
    const seconds = this.seconds - endedAt;
    if (seconds < STRIDES_S[stride]) return;
    this.crossings[stride] = undefined;
    const leaving = scale(subtract(position, end), 1 / seconds);
    const change = perAxis(
      (axis) => leaving[axis] - velocity[axis] - (this.gravity[axis] * (gap + seconds)) / 2,
    );
    const error = Math.max(
      tolerance,
      this.precision.tolerance + this.precision.clockError * Math.hypot(...leaving),
    );
    const { accel, needs } = acrossGap(entering, gap, { change, seconds }, error);
    if (needs > (this.accel.limit ?? Infinity)) this.leaps.add(endedAt);
    if (this.measured(stride, accel, needs))
      this.pushed(`to cross a gap of ${interval(gap)} it needs`, accel, endedAt);
  }

  private measured(stride: number, accel: number, needs: number): boolean {
    this.profile?.add(this.seconds, stride, accel);
    return this.accel.breaks(stride, accel, needs);
  }

  private pushed(what: string, accel: number, seconds = this.seconds): void {
    const detail = `${what} a thrust of ${brief(accel)} m/s², and the limit is ${brief(this.accel.limit!)} m/s²`;
    this.accel.violation = { kernel: 'thrust', seconds, detail };
  }

  private sped(speed: number, over: number): void {
    const detail = `over ${interval(over)} it moves at ${brief(speed)} m/s, and the limit is ${brief(this.speed.limit!)} m/s`;
    this.speed.violation = { kernel: 'speed', seconds: this.seconds, detail };
  }
}

function brief(value: number): number {
  return Number(value.toPrecision(4));
}

function interval(seconds: number): string {
  return seconds < 1 ? `${Math.round(1000 * seconds)} ms` : `${Number(seconds.toFixed(2))} s`;
}
