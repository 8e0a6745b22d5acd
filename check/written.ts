// Judges a text file of movement.
import { parse } from 'node:path';
import { ZERO } from '../physics/vector.js';
import { InputError } from '../trace/input.js';
import { readTracks, type ReadOptions } from '../trace/text/read.js';
import type { Checked } from './checked.js';
import { Gauge } from './gauge.js';
import { Profile } from './profile.js';
import { EARTH, type CheckLimits } from './rules.js';

export async function checkText(
  path: string,
  options: CheckLimits & ReadOptions,
  profiled: boolean,
): Promise<Checked> {
  const gauges: { id: string; gauge: Gauge }[] = [];
  const assumed = new Set<string>();
  const { assumptions, warnings } = await readTracks(path, options, ({ id, flat }) => {
    if (!options.gravity) assumed.add(flat ? 'it is in 2D, with no gravity' : UPRIGHT);
    const gravity = options.gravity ?? (flat ? ZERO : EARTH.z);
    const gauge = new Gauge(options, gravity, profiled ? new Profile() : undefined);
    gauges.push({ id: id ?? parse(path).name, gauge });
    return gauge;
  });
  if (gauges.length === 0 && !options.signal?.aborted)
    throw new InputError({ source: path }, 'this file holds no sample');

  for (const { gauge } of gauges) {
    const { tolerance, clockError, onCentimetres } = gauge.precision;
    if (options.tolerance === undefined) {
      const rounded = onCentimetres ? 'positions are whole centimetres, and so ' : 'positions are ';
      assumed.add(`${rounded}right to ${millis(tolerance)} mm (--tolerance)`);
    }
    if (clockError >= 5e-5) assumed.add(`times are rounded to ${millis(2 * clockError)} ms`);
  }
  const coarse = gauges.some(({ gauge }) => gauge.precision.onDecimetres && gauge.accel.violation);
  if (coarse && options.tolerance === undefined) {
    warnings.push(
      `${path}: a track's positions are all whole decimetres; if they were rounded, that alone can read as a violation, so give --tolerance`,
    );
  }
  return {
    tracks: gauges.map(({ id, gauge: { judgement, profile } }) => ({ id, judgement, profile })),
    assumptions: [...assumptions, ...assumed],
    warnings,
  };
}

const UPRIGHT = 'z is up, and gravity is 9.81 m/s² (--up, --gravity)';

function millis(value: number): number {
  return Number((1000 * value).toPrecision(2));
}
