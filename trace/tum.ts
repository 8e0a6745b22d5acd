import { subtract, type Vector } from '../physics/vector.js';
import { InputError, parseNumber, quoted, readText } from './input.js';

export const MAX_TRACK_BYTES = 64 * 1024 * 1024;
/** Samples typically further apart than this mean that the time is not in seconds. */
const MAX_TYPICAL_STEP_S = 4;
const LAYOUT =
  'a row is "t x y z", in seconds and metres, with spaces between and a point for decimals';

/** Recorded movement, from its first sample: that is at time 0, and at the origin. */
export interface Recording {
  /** Strictly increasing. */
  times: number[];
  positions: Vector[];
}

/** Reads the TUM trajectory layout: `t x y z`, then any other columns, and `#` for comments. */
export function readTum(source: string): Recording {
  const times: number[] = [];
  const positions: Vector[] = [];
  let columns: number | undefined;

  for (const [index, text] of readText(source, MAX_TRACK_BYTES).split('\n').entries()) {
    const cells = [...text.replace(/#.*/, '').matchAll(/\S+/g)];
    if (cells.length === 0) continue;
    const line = index + 1;
    const [time, x, y, z] = cells.slice(0, 4).map(({ 0: cell, index: offset }) => {
      const value = parseNumber(cell);
      if (value !== undefined) return value;
      const heading = times.length === 0 ? ', and a heading starts with #' : '';
      throw new InputError(
        { source, line, column: offset + 1 },
        `${quoted(cell)} is not a number; ${LAYOUT}${heading}`,
      );
    });
    columns ??= cells.length;
    if (cells.length < 4)
      throw new InputError({ source, line }, `this row has ${cells.length} columns; ${LAYOUT}`);
    if (cells.length !== columns) {
      throw new InputError(
        { source, line },
        `this row has ${cells.length} columns, and those before it have ${columns}`,
      );
    }
    const last = times.at(-1) ?? -Infinity;
    if (time < last)
      throw new InputError(
        { source, line },
        `time runs backwards, from ${last} to ${time}; sort the rows by time`,
      );
    // A repeated stamp would mean an infinite speed. The first reading stands.
    if (time === last) continue;
    times.push(time);
    positions.push([x, y, z]);
  }

  if (times.length < 3)
    throw new InputError({ source }, `a track needs three samples or more; ${LAYOUT}`);
  const typicalStep = (times[times.length - 1] - times[0]) / (times.length - 1);
  if (typicalStep > MAX_TYPICAL_STEP_S) {
    throw new InputError(
      { source },
      `its samples are ${typicalStep.toPrecision(3)} s apart on average; give the time in seconds`,
    );
  }
  return {
    times: times.map((time) => time - times[0]),
    positions: positions.map((position) => subtract(position, positions[0])),
  };
}
