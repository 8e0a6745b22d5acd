// Judges a text file of movement.
import { parse } from 'node:path';
import { length, subtract, type Vector } from '../../games/race/physics/vector.js';
import { InputError, quoted } from '../../io/input-error.js';
import { readTracks, type ReadOptions } from '../text/read.js';
import type { CheckedTrack } from './checked.js';
import { Gauge } from './gauge.js';
import { Profile } from './profile.js';
import { EARTH, verticalOf, type CheckLimits } from './rules.js';

export async function checkText(
  path: string,
  options: CheckLimits & ReadOptions,
  profiled: boolean,
): Promise<CheckedTrack> {
  const opened: { id: string; gauge: Gauge }[] = [];
  const assumed = new Set<string>();
  const reading = await readTracks(path, options, ({ id, flat, unit }) => {
    if (!options.gravity) assumed.add(flat ? 'it is in 2D, with no gravity' : UPRIGHT);
    const profile = profiled ? new Profile() : undefined;
    const gauge = new Gauge(options, { ...verticalOf(options, flat), unit, profile });
    opened.push({ id: id ?? parse(path).name, gauge });
    return gauge;
  });
  if (opened.length === 0 && !options.signal?.aborted)
    throw new InputError({ source: path }, 'this file holds no sample');

  const tracks = opened.map(({ id, gauge }) => ({
    id,
    judgement: gauge.conclude(),
    profile: gauge.profile,
  }));
  const gauges = opened.map(({ gauge }) => gauge);
  const warnings: string[] = [];
  if (!options.gravity && assumed.has(UPRIGHT) && isUpY(reading.extent)) {
    if (gauges.some(dependsOnUp)) throw new InputError({ source: path }, UP_Y);
    warnings.push(UP_Y);
  }
  const stalled = opened.filter(({ gauge }) => gauge.stalls.description);
  if (stalled.length > 0) {
    const others = stalled.length > 1 ? `, like ${stalled.length - 1} more` : '';
    warnings.push(
      `track ${quoted(stalled[0].id)}${others}: ${stalled[0].gauge.stalls.description}`,
    );
  }
  for (const { precision } of gauges) {
    const { tolerance, clockError, grids } = precision;
    if (options.tolerance === undefined) {
      const whole = grids[0] === 0.01 ? 'whole centimetres' : 'whole numbers';
      const rounded = grids.length > 0 ? `${whole}, and so ` : '';
      assumed.add(`positions are ${rounded}right to ${millis(tolerance)} mm (--tolerance)`);
    }
    if (clockError >= 5e-5) assumed.add(`times are rounded to ${millis(2 * clockError)} ms`);
  }
  if (options.tolerance === undefined) warnings.push(...roundingWarnings(gauges));
  return {
    tracks,
    assumptions: [...reading.assumptions, ...assumed],
    warnings: [...reading.warnings, ...warnings.map((warning) => `${path}: ${warning}`)],
    unread: reading.unread,
  };
}

const UP_Y = 'y looks like up, since the movement lies along x and z; give --up y, or else --up z';
/** y looks like up if x and z each span this many times as much, and at least this many metres. */
const LEVEL = { times: 5, metres: 1 };
const GRAVITY_APART = length(subtract(EARTH.y, EARTH.z));

function isUpY([x, y, z]: Vector): boolean {
  return Math.min(x, z) > Math.max(LEVEL.times * y, LEVEL.metres);
}

/** Whether the track's verdict could be another, with gravity along y. */
function dependsOnUp({ accel, groundSpeed, speed }: Gauge): boolean {
  const near = Math.abs(accel.needs - (accel.limit ?? Infinity)) < GRAVITY_APART;
  return near || speed.needs > (groundSpeed.limit ?? Infinity);
}

function roundingWarnings(gauges: readonly Gauge[]): string[] {
  const isCoarse = ({ precision, accel }: Gauge): boolean =>
    precision.onDecimetres && accel.violations.length > 0 && accel.explainingError <= MOST_COARSE_M;
  if (gauges.some(isCoarse)) {
    return [
      "a track's positions are all whole decimetres; if they were rounded, that alone can read as a violation, so give --tolerance",
    ];
  }
  const slight = gauges.filter(mayBeRounding);
  if (slight.length === 0) return [];
  const mm = Math.ceil(1000 * Math.max(...slight.map(({ accel }) => accel.explainingError)));
  return [
    `errors of ${mm} mm in position would explain the acceleration of ${slight.length} of its tracks; if numbers were rounded, as to six digits or 32-bit floats, give --tolerance ${mm}mm`,
  ];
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
