import { InputError, quoted } from '../../io/input-error.js';
import { detached } from './blocks.js';
import type { Column } from './columns.js';
import type { Layout } from './layout.js';
import { bare } from './cells.js';
import { NO_PLAYER, type LogFile } from './log-file.js';
import { isNumber } from './numbers.js';
import { METRES } from './options.js';
import type { RowBatch } from './table.js';

export const MAX_TRACKS = 10_000;
/** Past these, a double cannot tell a stride or a millimetre, and its square may overflow. */
export const MAX_TRACK_SECONDS = 1e9;
export const MAX_METRES = 1e12;

export interface TrackSink {
  /** Seconds from the track's first sample, strictly increasing, and metres on the file's axes. */
  add(seconds: number, x: number, y: number, z: number): void;
  /** Another row on the stamp of the last sample. */
  repeat?(x: number, y: number, z: number): void;
}

/** `id` is undefined in a file with no player column. A `flat` track has one coordinate at 0. */
export type OpenTrack = (track: { id: string | undefined; flat: boolean }) => TrackSink;

/** A row, and how far it lies from the one before it in its track. */
export interface Jump {
  batch: RowBatch;
  index: number;
  length: number;
}

class Track {
  seconds = -Infinity;
  line = 0;
  x = NaN;
  y = NaN;
  z = NaN;
  /** Whose row came after this track's last. Players mostly keep their order, which saves a search. */
  next: Track = this;

  constructor(
    /** The player's cell as it is written. */
    readonly cell: string,
    readonly sink: TrackSink,
    readonly firstHigh: number,
    readonly firstLow: number,
  ) {}
}

/** Sends each row to its player's track, and keeps each track's time running forwards. */
export class Tracks {
  /** Rows so far, and the distance from each to the one before it in its track, summed over axes. */
  rows = 0;
  travel = 0;
  longestJump: Jump | undefined;
  private readonly byId = new Map<string, Track>();
  private current: Track | undefined;
  private readonly repeats = { count: 0, line: 0, moved: 0, movedLine: 0, travel: 0 };
  private readonly furthestRepeat = { metres: 0, line: 0 };

  constructor(
    private readonly file: LogFile,
    private readonly layout: Layout,
    private readonly perSecond: number,
    private readonly open: OpenTrack,
  ) {}

  add(batch: RowBatch): void {
    const { rows, lines } = batch;
    const { columns, numbers, stamps, table } = this.layout;
    const { t, id } = columns;
    const axes = [columns.x, columns.y, columns.z];
    const axisAt = Int32Array.from(axes, (axis) => axis?.index ?? -1);
    const metres = Float64Array.from(axes, (axis) => METRES[axis?.unit ?? 'm']);
    const position = new Float64Array(3);
    const { width } = table;
    let stamp: string | undefined;
    let travel = 0;
    let longest = this.longestJump?.length ?? 0;

    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      const line = lines[i];
      if (row.length !== width) throw this.wrongWidth(row, line);
      if (row[t.index] !== stamp) {
        stamp = row[t.index];
        if (!stamps.read(stamp, line)) throw this.notANumber(row, t, line);
      }
      for (let axis = 0; axis < 3; axis++) {
        if (axisAt[axis] < 0) continue;
        position[axis] = numbers.read(row[axisAt[axis]], line) * metres[axis];
        if (!(Math.abs(position[axis]) <= MAX_METRES))
          throw this.notAPosition(position[axis], row, axes[axis] ?? t, line);
      }
      const x = position[0];
      const y = position[1];
      const z = position[2];

      const cell = id ? row[id.index] : '';
      const expected = this.current?.next;
      const track = expected?.cell === cell ? expected : this.find(cell, line);
      this.current = track;
      const seconds =
        (stamps.high - track.firstHigh + (stamps.low - track.firstLow)) / this.perSecond;
      if (seconds > MAX_TRACK_SECONDS) throw this.tooLate(stamp, line);
      const step = Math.abs(x - track.x) + Math.abs(y - track.y) + Math.abs(z - track.z) || 0;
      travel += step;
      if (step > longest) {
        longest = step;
        this.longestJump = { batch, index: i, length: step };
      }
      if (seconds > track.seconds) {
        track.seconds = seconds;
        track.line = line;
        track.x = x;
        track.y = y;
        track.z = z;
        track.sink.add(seconds, x, y, z);
      } else if (seconds === track.seconds) {
        this.repeat([x - track.x, y - track.y, z - track.z], step, line);
        track.sink.repeat?.(x, y, z);
      } else throw this.backwards(track, seconds, line);
    }
    this.rows += rows.length;
    this.travel += travel;
  }

  has(player: string): boolean {
    return this.byId.has(bare(player));
  }

  private find(cell: string, line: number): Track {
    const { columns, stamps } = this.layout;
    let track = this.byId.get(cell) ?? this.byId.get(bare(cell));
    if (!track) {
      const id = detached(bare(cell));
      if (columns.id && id === '') throw this.file.error(`${columns.id.label} ${NO_PLAYER}`, line);
      this.file.refuseUndecoded(quoted(id), line);
      if (this.byId.size === MAX_TRACKS) {
        throw this.file.error(
          `${columns.id?.label} names more than ${MAX_TRACKS} players, the most for one file; if it is not the player, say ${this.file.flag('columns')} id=NAME or id=none`,
          line,
        );
      }
      const sink = this.open({ id: columns.id && id, flat: !columns.y || !columns.z });
      track = new Track(detached(cell), sink, stamps.high, stamps.low);
      this.byId.set(id, track);
    }
    if (this.current) this.current.next = track;
    return track;
  }

  /** A repeated stamp would mean an infinite speed. The first reading stands. */
  private repeat(offset: number[], step: number, line: number): void {
    const { repeats, furthestRepeat } = this;
    const metres = Math.hypot(...offset);
    if (metres > furthestRepeat.metres) Object.assign(furthestRepeat, { metres, line });
    if (repeats.count++ === 0) repeats.line = line;
    if (step > 0 && repeats.moved++ === 0) repeats.movedLine = line;
    repeats.travel += step;
  }

  /** Refuses a file in which so many stamps repeat that what is left is not the movement. */
  refuseManyRepeats(): void {
    const { count, moved, movedLine, travel } = this.repeats;
    if (moved < 3 || moved < this.rows / 5) return;
    // Under a coarse clock, the rows of one stamp lie closer together than those of two.
    const isCoarse = travel / moved <= (this.travel - travel) / (this.rows - count);
    if (isCoarse && this.layout.table.tum) return;
    throw this.file.error(
      `${moved} of ${this.rows} rows repeat a time with another position; either several players share a track (name their column with ${this.file.flag('columns')} id=NAME), or the clock in ${this.layout.columns.t.label} is too coarse (save it with all its digits)`,
      movedLine,
    );
  }

  warnOfRepeats(): void {
    const { count, line, moved, movedLine } = this.repeats;
    if (count === 0) return;
    const rows =
      count === 1 ? '1 row repeats a time and is' : `${count} rows repeat a time and are`;
    const furthest = `${+this.furthestRepeat.metres.toPrecision(3)} m on line ${this.furthestRepeat.line}`;
    const differ =
      moved > 0
        ? `; the position differs in ${moved}, first on line ${movedLine}, and most by ${furthest}`
        : '';
    this.file.warn(`${rows} not counted as ${count === 1 ? 'a sample' : 'samples'}${differ}`, line);
  }

  private wrongWidth({ length }: string[], line: number): InputError {
    const { width, separator, names } = this.layout.table;
    const others = names?.length === width ? 'the heading has' : 'those before it have';
    const commas = separator === ',' && length > width;
    return this.file.error(
      `this row has ${length} columns, and ${others} ${width}${commas ? '; a cell with a comma in it needs quotes' : ''}`,
      line,
    );
  }

  private notAPosition(metres: number, row: string[], column: Column, line: number): InputError {
    if (Number.isNaN(metres)) return this.notANumber(row, column, line);
    return this.file.error(
      `${quoted(row[column.index].trim())} in ${column.label} is more than ${MAX_METRES.toExponential()} m from the origin; mend the row or delete it`,
      line,
    );
  }

  private tooLate(stamp: string, line: number): InputError {
    return this.file.error(
      `${quoted(stamp.trim())} in ${this.layout.columns.t.label} is more than ${MAX_TRACK_SECONDS.toExponential()} s after its track's first sample; mend the row that is wrong, or delete it`,
      line,
    );
  }

  private notANumber(row: string[], column: Column, line: number): InputError {
    const { columns, numbers, stamps } = this.layout;
    const cell = row[column.index].trim();
    let problem = `${quoted(cell)} in ${column.label} is not a number; mend the row or delete it`;
    if (cell === '') problem = `${column.label} is empty; fill it in or delete the row`;
    else if (column === columns.t && (stamps.areDates || /\d[-/:]\d/.test(cell)))
      problem = `${quoted(cell)} in ${column.label} is not a time; write all as numbers, or all like 2024-03-01T12:00:00.250Z`;
    else if (isNumber(cell))
      problem = `${quoted(cell)} in ${column.label} does not have a ${numbers.mark === ',' ? 'comma' : 'point'} for decimals, as the other numbers do`;
    return this.file.error(problem, line);
  }

  private backwards(track: Track, seconds: number, line: number): InputError {
    const by = +(track.seconds - seconds).toPrecision(4);
    const [whose, advice] = this.layout.columns.id
      ? [` for ${quoted(bare(track.cell))}`, '']
      : [
          '',
          `, or, if they are of several players, name their column with ${this.file.flag('columns')} id=NAME`,
        ];
    return this.file.error(
      `time runs backwards${whose}, by ${by} s from line ${track.line}; sort the rows by time${advice}`,
      line,
    );
  }
}
