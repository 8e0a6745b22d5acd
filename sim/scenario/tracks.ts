// The `tracks` section. Resolving it reads no track: that waits for the match.
import type { z } from 'zod';
import { RANGES } from '../../games/race/physics/limits.js';
import { quoted } from '../../io/input-error.js';
import {
  ACCELERATION,
  choice,
  keys,
  keyword,
  LENGTH,
  list,
  Misfit,
  quantity,
  RATE,
  reading,
  text,
} from '../../io/values.js';
import { contentsAt, LABELS } from '../../logs/folder.js';
import { isRecording } from '../../logs/recording/format.js';
import { checkColumns, checkLengthUnit, LENGTH_UNITS, TIME_UNITS } from '../../logs/text/read.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Diagnostics, Path } from './draft.js';

const columns = reading(
  (value) => {
    if (typeof value !== 'string')
      throw new Misfit(`${quoted(value)} does not name columns; write "t=stamp,x=east,y=north"`);
    const problem = checkColumns(value);
    if (problem) throw new Misfit(problem);
    return value;
  },
  { type: 'string' },
);

const lengthUnit = reading(
  (value) => {
    const unit = keyword(value) as string | number;
    const problem = checkLengthUnit(unit);
    if (problem) throw new Misfit(problem);
    return unit;
  },
  { enum: LENGTH_UNITS },
  { type: 'number', exclusiveMinimum: 0 },
);

export const tracks = keys({
  files: list(text, LIMITS.peers).prefault([]),
  labels: list(choice('label', [...LABELS, 'none']), LIMITS.peers).optional(),
  max_accel: quantity(ACCELERATION, { min: 0.01, max: RANGES.maxAcceleration }).default(30),
  tolerance: quantity(LENGTH, RANGES.tolerance).default(0.001),
  up: choice('axis', ['z', 'y']).optional(),
  columns: columns.optional(),
  encoding: text.optional(),
  time_unit: choice('unit of time', TIME_UNITS).optional(),
  length_unit: lengthUnit.optional(),
  tick_rate: quantity(RATE, { min: 0.001, max: 1e9 }).optional(),
});

export type Tracks = z.output<typeof tracks>;

/** Each folder gives way to its files, and `clean/` and `cheat/` to their labels. */
export function resolveTracks(
  given: Tracks,
  source: Diagnostics,
  file: (path: Path, name: string) => string,
): Tracks {
  const { files, labels } = given;
  if (files.length === 0) throw source.error(['tracks', 'files'], 'name at least one file');
  if (labels && labels.length !== files.length)
    throw source.error(['tracks', 'labels'], `give one for each of the ${files.length} files`);
  const options = { columns: given.columns };
  const found = files.flatMap((name, i) => {
    const at = ['tracks', 'files', i];
    const { files: named, strays } = contentsAt(file(at, name), options);
    const notFlown = strays.map(
      ({ path }) => `${path}: this is not flown unless tracks.files names it`,
    );
    if (named.length === 0) throw source.error(at, notFlown[0]);
    source.notes.push(...notFlown);
    return named.map(({ path, label }) => ({
      path,
      label: label ?? labels?.[i] ?? ('none' as const),
    }));
  });
  if (found.length > LIMITS.peers) {
    throw source.error(
      ['tracks', 'files'],
      `these are ${found.length} files, and the most is ${LIMITS.peers}`,
    );
  }
  const labelled = found.some(({ label }) => label !== 'none');
  return {
    ...given,
    files: found.map(({ path }) => path),
    ...((labels ?? labelled) && { labels: found.map(({ label }) => label) }),
  };
}

/** Pilots have controls, and so have recordings of them. Other people's files do not. */
export function haveControls(tracks?: Tracks): boolean {
  return tracks?.files.every(isRecording) ?? true;
}
