// Judges a text file of movement.
import { parse } from 'node:path';
import { ZERO } from '../../games/race/physics/vector.js';
import { InputError } from '../../io/input-error.js';
import { readTracks, type ReadOptions } from '../text/read.js';
import type { CheckedTrack } from './checked.js';
import { Gauge } from './gauge.js';
import { Profile } from './profile.js';
import { EARTH, type CheckLimits } from './rules.js';

export async function checkText(
  path: string,
  options: CheckLimits & ReadOptions,
  profiled: boolean,
): Promise<CheckedTrack> {
  const gauges: { id: string; gauge: Gauge }[] = [];
  const assumed = new Set<string>();
  const { assumptions, warnings, unread } = await readTracks(path, options, ({ id, flat }) => {
    if (!options.gravity) assumed.add(flat ? 'it is in 2D, with no gravity' : UPRIGHT);
    const gravity = options.gravity ?? (flat ? ZERO : EARTH.z);
    const gauge = new Gauge(options, gravity, profiled ? new Profile() : undefined);
    gauges.push({ id: id ?? parse(path).name, gauge });
    return gauge;
  });
  if (gauges.length === 0 && !options.signal?.aborted)
    throw new InputError({ source: path }, 'this file holds no sample');

  const tracks = gauges.map(({ id, gauge }) => ({
    id,
    judgement: gauge.conclude(),
    profile: gauge.profile,
  }));
  for (const { gauge } of gauges) {
    const { tolerance, clockError, onCentimetres } = gauge.precision;
    if (options.tolerance === undefined) {
      const rounded = onCentimetres ? 'positions are whole centimetres, and so ' : 'positions are ';
      assumed.add(`${rounded}right to ${millis(tolerance)} mm (--tolerance)`);
    }
    if (clockError >= 5e-5) assumed.add(`times are rounded to ${millis(2 * clockError)} ms`);
  }
  const coarse = gauges.some(
    ({ gauge: { precision, accel } }) =>
      precision.onDecimetres && accel.violation && accel.explainingError <= MOST_COARSE_M,
  );
  if (coarse && options.tolerance === undefined) {
    warnings.push(
      `${path}: a track's positions are all whole decimetres; if they were rounded, that alone can read as a violation, so give --tolerance`,
    );
  }
  const slight = gauges.map(({ gauge }) => gauge).filter(mayBeRounding);
  if (slight.length > 0 && !coarse && options.tolerance === undefined) {
    const mm = Math.ceil(1000 * Math.max(...slight.map(({ accel }) => accel.explainingError)));
    warnings.push(
      `${path}: errors of ${mm} mm in position would explain the acceleration of ${slight.length} of its tracks; if numbers were rounded, as to six digits or 32-bit floats, give --tolerance ${mm}mm`,
    );
  }
  return {
    tracks,
    assumptions: [...assumptions, ...assumed],
    warnings,
    unread,
  };
}

/** A larger error is seldom an accident of how a log was written. */
const MOST_ROUNDING_M = 0.06;

/** Not even rounding to whole metres explains more. */
const MOST_COARSE_M = 1;

/** Noise shows at the short strides only, and a thrust that lasts shows at the longest too. */
function mayBeRounding({ accel, impossibleGaps }: Gauge): boolean {
  const { explainingError } = accel;
  const lasting = accel.peaks.at(-1)! > (accel.limit ?? Infinity);
  return (
    explainingError > 0 &&
    explainingError <= MOST_ROUNDING_M &&
    impossibleGaps.size === 0 &&
    !lasting
  );
}

const UPRIGHT = 'z is up, and gravity is 9.81 m/s² (--up, --gravity)';

function millis(value: number): number {
  return Number((1000 * value).toPrecision(2));
}
