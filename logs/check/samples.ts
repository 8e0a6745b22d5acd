import { InputError, quoted } from '../../io/input-error.js';
import { MAX_METRES, MAX_TRACK_SECONDS } from '../text/read.js';
import { Gauge } from './gauge.js';
import type { Judgement } from './result.js';
import { checkLimits, verticalOf, type CheckLimits } from './rules.js';

/** In seconds and metres. */
export interface TimedPosition {
  t: number;
  x: number;
  y: number;
  /** Left out of every sample, it makes a track in 2D. */
  z?: number;
  /** If true, the movement into this sample is not judged, as for a respawn. */
  excused?: boolean;
}

/**
 * Judges one mover's positions, as `scrutineer check` does a text file's. They may be spaced in any
 * way, but must be in order of time. Throws an InputError.
 */
export function checkSamples(
  samples: Iterable<TimedPosition>,
  limits: CheckLimits = {},
): Judgement {
  checkLimits(limits);
  let gauge: Gauge | undefined;
  let first: TimedPosition | undefined;
  let [index, last] = [-1, -Infinity];
  const refusal = (problem: string): InputError =>
    new InputError({ source: `samples[${index}]` }, problem);
  for (const sample of samples) {
    index++;
    first ??= { ...sample };
    const flat = first.z === undefined;
    const { t, x, y, z = flat ? 0 : NaN } = sample;
    if (![t, x, y, z].every(Number.isFinite) || (flat && sample.z !== undefined)) {
      const keys = flat ? 't, x and y, and no z, as the first has none' : 't, x, y and z';
      throw refusal(`${quoted(sample)} must have finite numbers for ${keys}`);
    }
    if (t < last) throw refusal(`time runs backwards, from ${last} to ${t}`);
    if (t - first.t > MAX_TRACK_SECONDS)
      throw refusal(`t is more than ${MAX_TRACK_SECONDS.toExponential()} s after the first sample`);
    if ([x, y, z].some((metres) => Math.abs(metres) > MAX_METRES))
      throw refusal(`it is more than ${MAX_METRES.toExponential()} m from the origin`);
    const excused = index > 0 && sample.excused === true;
    gauge ??= new Gauge(limits, verticalOf(limits, flat));
    if (excused) gauge.excuse(t - first.t);
    if (t > last || excused) gauge.add(t - first.t, x, y, z);
    else gauge.repeat(x, y, z);
    last = t;
  }
  return (gauge ?? new Gauge(limits, verticalOf(limits, true))).conclude();
}
