// The thrust kernel's test, in floating point and on a track's own stamps. Putting the samples on a
// grid of ticks first would blur them, and their range does not fit 32 bits. A divided difference is a
// weighted mean of the true acceleration, so it overstates nothing, however the samples are spaced.
import { STRIDES_MS } from '../../games/race/kernels/thrust.js';
import { perAxis, scale, subtract, type Vector } from '../../games/race/physics/vector.js';
import type { TrackSink } from '../text/read.js';
import { CloseSamples } from './close.js';
import { acrossGap, GAP, type VelocityChange } from './gap.js';
import { brief, interval, Meter, STRIDES_S } from './meter.js';
import { Precision } from './precision.js';
import type { Profile } from './profile.js';
import { judgementOf, type Judgement } from './result.js';
import { Ring } from './ring.js';
import type { CheckLimits } from './rules.js';
import { Stalls } from './stalls.js';

const STRIDES = STRIDES_S.length;

/** A gap that has been crossed, and waits for a sample that shows the velocity after it. */
interface Crossing {
  entering: VelocityChange;
  seconds: number;
  velocity: Vector;
  tolerance: number;
  endedAt: number;
  end: Vector;
}

export interface GaugeOptions {
  /** In the track's own axes. */
  gravity: Vector;
  /** The vertical, as a unit vector. Zero for a track in 2D that has none. */
  up?: Vector;
  /** The metres in one unit of the file's positions. */
  unit?: number;
  profile?: Profile;
  /** Set where another has plotted the acceleration. */
  speedsOnly?: boolean;
}

/** Judges one track as its samples come, keeping only the last second or so of them. */
export class Gauge implements TrackSink {
  readonly precision: Precision;
  readonly accel: Meter;
  readonly speed: Meter;
  readonly groundSpeed: Meter;
  readonly stalls = new Stalls();
  /** When each gap ends that could not have been flown. */
  readonly impossibleGaps = new Set<number>();
  readonly profile?: Profile;
  private readonly gravity: Float64Array;
  /** The samples since the last excuse. */
  private readonly ring = new Ring();
  private readonly close: CloseSamples;
  private seconds = 0;
  private samples = 0;
  private excused = 0;
  /** For each stride: the latest sample a stride before the newest, and the same again from there. */
  private readonly middles = new Int32Array(STRIDES).fill(-1);
  private readonly firsts = new Int32Array(STRIDES).fill(-1);
  private readonly crossings: (Crossing | undefined)[] = STRIDES_MS.map(() => undefined);

  constructor(limits: CheckLimits, { gravity, up, unit, profile, speedsOnly }: GaugeOptions) {
    this.gravity = Float64Array.from(gravity);
    this.profile = profile;
    this.precision = new Precision(limits.tolerance, unit);
    this.accel = new Meter('thrust', limits.maxAccel, speedsOnly ? undefined : profile);
    this.speed = new Meter('speed', limits.maxSpeed, profile);
    this.groundSpeed = new Meter('ground-speed', limits.maxGroundSpeed, profile, up);
    const { ring, precision, accel, speed, groundSpeed } = this;
    this.close = new CloseSamples(ring, precision, gravity, accel, [speed, groundSpeed]);
  }

  /** Whether a violation begins at the newest sample. */
  get jumped(): boolean {
    const { seconds, accel, speed, groundSpeed } = this;
    return (
      accel.openedS === seconds || speed.openedS === seconds || groundSpeed.openedS === seconds
    );
  }

  /** Call it after the track's last row. */
  conclude(): Judgement {
    const { samples, seconds, excused, accel, speed, groundSpeed, stalls } = this;
    this.close.finish();
    stalls.close();
    for (const meter of [accel, speed, groundSpeed])
      meter.withdraw((violation) => stalls.explains(violation, meter.limit!), stalls.description!);
    return judgementOf({ samples, seconds, excused, accel, speed, groundSpeed });
  }

  repeat(x: number, y: number, z: number): void {
    this.stalls.see(this.seconds, x, y, z);
    this.close.repeat(x, y, z);
  }

  /** No measurement spans an excuse, so the track begins afresh. */
  excuse(seconds: number): void {
    this.excused++;
    this.profile?.excuse(seconds);
    this.close.finish();
    this.ring.count = 0;
    this.middles.fill(-1);
    this.firsts.fill(-1);
    this.crossings.fill(undefined);
  }

  /**
   * Each sample takes each of a triple's three places, with its nearest neighbours that are a stride
   * away. On an even clock that is one triple a sample, and on any clock no more than three.
   */
  add(t: number, x: number, y: number, z: number): void {
    const { ring, precision, middles, firsts } = this;
    precision.seePosition(x, y, z);
    if (t > this.seconds && this.samples > 0) precision.seeInterval(t - this.seconds);
    this.seconds = t;
    this.samples++;
    ring.push(t, x, y, z, Math.max(0, firsts[STRIDES - 1]));
    this.stalls.see(t, x, y, z);
    this.close.settleRepeat(ring.count - 2);

    for (let stride = 0; stride < STRIDES; stride++) {
      const apart = STRIDES_S[stride];
      let middle = middles[stride];
      let first = firsts[stride];
      if (ring.timeOf(middle + 1) <= t - apart) middle++;
      while (middle >= 0) {
        const latest = ring.timeOf(middle) - apart;
        if (ring.timeOf(first + 1) <= latest) first++;
        while (ring.timeOf(first + 1) <= latest) this.measure(stride, first++, middle);
        this.measure(stride, first, middle);
        if (ring.timeOf(middle + 1) > t - apart) break;
        middle++;
      }
      middles[stride] = middle;
      firsts[stride] = first;
    }
    this.close.add();
  }

  /** The speed from `middle` to the newest sample, and unless `first` is -1, the acceleration. */
  private measure(stride: number, first: number, middle: number): void {
    const { precision, gravity } = this;
    const { values: ring, count } = this.ring;
    const a = this.ring.indexOf(first);
    const b = this.ring.indexOf(middle);
    const c = this.ring.indexOf(count - 1);
    const after = ring[c] - ring[b];
    const rate = 1 / after;
    const vx = (ring[c + 1] - ring[b + 1]) * rate;
    const vy = (ring[c + 2] - ring[b + 2]) * rate;
    const vz = (ring[c + 3] - ring[b + 3]) * rate;
    const speed = Math.sqrt(vx * vx + vy * vy + vz * vz);
    this.measureSpeed(this.speed, stride, speed, ring[b]);
    this.measureSpeed(this.groundSpeed, stride, this.groundSpeed.lengthOf(vx, vy, vz), ring[b]);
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
    this.accel.explain(needs, precision.tolerance, (before * after) / 4);
    if (this.accel.breaks(stride, accel, needs, ring[a], ring[c])) {
      const what = `its positions ${interval(Math.max(before, after))} apart need`;
      this.accel.report(stride, ring[c], what, accel);
    }

    if (this.crossings[stride]) this.leave(stride, [ring[c + 1], ring[c + 2], ring[c + 3]]);
    if (middle === count - 2 && after > GAP * before) {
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

  private measureSpeed(meter: Meter, stride: number, speed: number, startS: number): void {
    const { precision, seconds } = this;
    const overS = seconds - startS;
    // To be wrong about the time is to be wrong about the position, by the way flown meanwhile.
    const slack = (2 * (precision.tolerance + precision.speedClockError * speed)) / overS;
    if (meter.breaks(stride, speed, speed - slack, startS, seconds))
      meter.report(
        stride,
        seconds,
        `it goes ${brief(speed * overS)} m in ${interval(overS)},`,
        speed,
      );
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
    if (needs > (this.accel.limit ?? Infinity)) this.impossibleGaps.add(endedAt);
    if (this.accel.breaks(stride, accel, needs, endedAt - gap, endedAt))
      this.accel.report(stride, endedAt, `to cross a gap of ${interval(gap)} it needs`, accel);
  }
}
