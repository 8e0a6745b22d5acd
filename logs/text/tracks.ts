import { quoted } from '../../io/input-error.js';
import { detached } from './blocks.js';
import { bare } from './cells.js';
import type { Mover } from './columns.js';
import type { ExcuseFinder } from './excuses.js';
import { Faults, MAX_METRES, MAX_TRACK_SECONDS } from './faults.js';
import type { Jump } from './hidden-players.js';
import type { Layout } from './layout.js';
import { NO_PLAYER, type LogFile } from './log-file.js';
import { metresIn } from './options.js';
import type { RowBatch } from './table.js';

export const MAX_TRACKS = 10_000;
/** How writers spell a value that is not there. */
const MISSING = /^(|nan|na|n\/a|null|none)$/i;

export interface TrackSink {
  /** Seconds from the track's first sample, and metres on the file's axes. Time only stands still at an excuse. */
  add(seconds: number, x: number, y: number, z: number): void;
  /** Another row on the stamp of the last sample. */
  repeat?(x: number, y: number, z: number): void;
  /** The movement into the next sample, which is at `seconds`, is excused. */
  excuse?(seconds: number): void;
  /** Whether the last sample is one that could use an excuse. */
  readonly jumped?: boolean;
}

export type OpenTrack = (track: {
  /** Undefined in a file of one track. */
  id: string | undefined;
  /** Whether one coordinate is 0, since the file has none. */
  flat: boolean;
  /** The metres in one unit of its positions. */
  unit: number;
}) => TrackSink;

class Track {
  seconds = -Infinity;
  line = 0;
  x = NaN;
  y = NaN;
  z = NaN;
  /** From its last sample but one. */
  interval = NaN;
  step = NaN;
  /** Its last row's number among all rows. To hold the row would keep its block of the file. */
  rowNumber = -Infinity;
  rows = 0;
  /** Its cells in the excusing columns, and whether one has changed since its last sample. */
  excuses: string[] = [];
  excused = false;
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

export interface TracksParts {
  file: LogFile;
  layout: Layout;
  perSecond: number;
  open: OpenTrack;
  finder: ExcuseFinder;
}

/** Sends one mover of each row to its player's track, and keeps each track's time running forwards. */
export class Tracks {
  /** Rows with a position so far, and the distance from each to the one before it in its track. */
  rows = 0;
  travel = 0;
  /** The least and the greatest x, y and z. */
  readonly least = new Float64Array(3).fill(Infinity);
  readonly most = new Float64Array(3).fill(-Infinity);
  longestJump: Jump | undefined;
  /** The excusing columns that have changed in some track. */
  readonly excusing = new Set<number>();
  private readonly byId = new Map<string, Track>();
  private readonly faults: Faults;
  private current: Track | undefined;
  /** The rows of the last batch, and how many came before those of the batch in hand. */
  private earlierRows: string[][] = [];
  private firstRowNumber = 0;
  private readonly repeats = { count: 0, line: 0, moved: 0, movedLine: 0, travel: 0 };
  private readonly furthestRepeat = { metres: 0, line: 0 };
  private readonly gaps = { count: 0, line: 0 };
  /** The players whose first row has no position, with its line. */
  private readonly unplaced = new Map<string, number>();

  constructor(
    private readonly parts: TracksParts,
    private readonly mover: Mover,
  ) {
    this.faults = new Faults(parts.file, parts.layout);
  }

  add(batch: RowBatch): void {
    const { rows, lines } = batch;
    const { mover, faults, least, most } = this;
    const { layout, perSecond, finder } = this.parts;
    const { t, id, numbers, stamps, table } = layout;
    const axes = [mover.x, mover.y, mover.z];
    const axisAt = Int32Array.from(axes, (axis) => axis?.index ?? -1);
    const metres = Float64Array.from(axes, (axis) => metresIn(axis?.unit ?? 'm')!);
    const position = new Float64Array(3);
    const { width } = table;
    let stamp: string | undefined;
    let longest = this.longestJump?.length ?? 0;

    rows: for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      const line = lines[i];
      if (row.length !== width) throw faults.wrongWidth(row, line);
      if (t && row[t.index] !== stamp) {
        stamp = row[t.index];
        if (!stamps.read(stamp, line)) throw faults.notANumber(row, t, line);
      }
      const cell = id ? row[id.index] : '';
      for (let axis = 0; axis < 3; axis++) {
        if (axisAt[axis] < 0) continue;
        position[axis] = numbers.read(row[axisAt[axis]], line) * metres[axis];
        if (Math.abs(position[axis]) <= MAX_METRES) continue;
        if (this.takeGap(row, i, cell, line)) continue rows;
        throw faults.notAPosition(position[axis], row, axes[axis]!, line);
      }
      for (let axis = 0; axis < 3; axis++) {
        if (position[axis] < least[axis]) least[axis] = position[axis];
        if (position[axis] > most[axis]) most[axis] = position[axis];
      }
      const x = position[0];
      const y = position[1];
      const z = position[2];

      const expected = this.current?.next;
      const track = expected?.cell === cell ? expected : this.find(cell, line);
      this.current = track;
      const ticks = t ? stamps.high - track.firstHigh + (stamps.low - track.firstLow) : track.rows;
      const seconds = ticks / perSecond;
      if (t && seconds > MAX_TRACK_SECONDS) throw faults.tooLate(row, line);
      if (mover.excuses.length > 0) this.readExcuses(track, row);
      const step = Math.abs(x - track.x) + Math.abs(y - track.y) + Math.abs(z - track.z) || 0;
      if (seconds < track.seconds) throw this.backwards(track, rows, i, seconds, step, line);
      if (track.excused) track.sink.excuse?.(seconds);
      else if (step > 0) {
        this.travel += step;
        if (step > longest) this.longestJump = { batch, index: i, length: (longest = step) };
      }
      if (seconds > track.seconds || track.excused) {
        track.interval = seconds - track.seconds;
        track.step = step;
        track.seconds = seconds;
        track.line = line;
        track.x = x;
        track.y = y;
        track.z = z;
        track.excused = false;
        track.sink.add(seconds, x, y, z);
        if (track.sink.jumped) finder.jumped(this.lastRowOf(track, rows), row, line);
      } else {
        this.repeat([x - track.x, y - track.y, z - track.z], step, line);
        track.sink.repeat?.(x, y, z);
      }
      track.rowNumber = this.firstRowNumber + i;
      track.rows++;
      this.rows++;
    }
    this.firstRowNumber += rows.length;
    this.earlierRows = rows;
  }

  has(player: string): boolean {
    return this.byId.has(bare(player));
  }

  private find(cell: string, line: number): Track {
    const { mover } = this;
    const { file, layout, open } = this.parts;
    const { id: column, stamps } = layout;
    let track = this.byId.get(cell) ?? this.byId.get(bare(cell));
    if (!track) {
      const player = detached(bare(cell));
      if (column && player === '') throw file.error(`${column.label} ${NO_PLAYER}`, line);
      file.refuseUndecoded(quoted(player), line);
      if (++file.tracks > MAX_TRACKS) {
        throw file.error(
          `${column?.label ?? 'the heading'} names more than ${MAX_TRACKS} players, the most for one file; if it is not the player, give ${file.withColumn('id', 'NAME')}, or id=none`,
          line,
        );
      }
      const id = [player, mover.name].filter(Boolean).join(' ') || undefined;
      const sink = open({ id, flat: !mover.y || !mover.z, unit: metresIn(mover.x.unit!)! });
      track = new Track(detached(cell), sink, stamps.high, stamps.low);
      this.byId.set(player, track);
    }
    if (this.current) this.current.next = track;
    return track;
  }

  /** False unless the row has no position at all, as when its player is dead or has left. */
  private takeGap(row: string[], index: number, cell: string, line: number): boolean {
    const { x, y, z } = this.mover;
    if (![x, y, z].every((axis) => !axis || MISSING.test(bare(row[axis.index])))) return false;
    if (this.gaps.count++ === 0) this.gaps.line = line;
    const track = this.byId.get(bare(cell));
    if (track) {
      this.readExcuses(track, row);
      track.rowNumber = this.firstRowNumber + index;
      track.rows++;
    } else if (!this.unplaced.has(bare(cell)) && this.unplaced.size < MAX_TRACKS)
      this.unplaced.set(detached(bare(cell)), line);
    return true;
  }

  private readExcuses(track: Track, row: string[]): void {
    const { excuses } = this.mover;
    for (let i = 0; i < excuses.length; i++) {
      const cell = row[excuses[i].index].trim();
      if (cell === track.excuses[i]) continue;
      track.excuses[i] = detached(cell);
      if (track.rows === 0) continue;
      track.excused = true;
      this.excusing.add(excuses[i].index);
    }
  }

  /** If it is in the batch in hand, or the one before. */
  private lastRowOf({ rowNumber }: Track, rows: string[][]): string[] | undefined {
    const at = rowNumber - this.firstRowNumber;
    return at >= 0 ? rows[at] : this.earlierRows[this.earlierRows.length + at];
  }

  private backwards(
    track: Track,
    rows: string[][],
    index: number,
    seconds: number,
    step: number,
    line: number,
  ): Error {
    const back = track.seconds - seconds;
    const goesOn = back > 2 * track.interval && step > 0 && step <= 2 * track.step;
    const [row, before] = [rows[index], this.lastRowOf(track, rows)];
    return this.faults.backwards(
      { row, before, beforeLine: track.line, seconds: back, goesOn },
      line,
    );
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
    const { file, layout } = this.parts;
    const { count, moved, movedLine, travel } = this.repeats;
    if (moved < 3 || moved < this.rows / 5) return;
    // Under a coarse clock, the rows of one stamp lie closer together than those of two.
    const isCoarse = travel / moved <= (this.travel - travel) / (this.rows - count);
    if (isCoarse && layout.table.tum) return;
    throw file.error(
      `${moved} of ${this.rows} rows repeat a time with another position; either several players share a track (name their column with ${file.withColumn('id', 'NAME')}), or the clock in ${layout.t!.label} is too coarse (save it with all its digits)`,
      movedLine,
    );
  }

  /** Call it after the last row. */
  warn(): void {
    const { file } = this.parts;
    const { gaps, mover } = this;
    if (gaps.count > 0) {
      const rows = gaps.count === 1 ? '1 row has' : `${gaps.count} rows have`;
      const whose = mover.name ? ` for ${quoted(mover.name)}` : '';
      file.warn(`${rows} an empty position${whose}, which is read as a gap`, gaps.line);
    }
    const [absent, ...more] = [...this.unplaced].filter(([player]) => !this.byId.has(player));
    if (absent) {
      const who = quoted([absent[0], mover.name].filter(Boolean).join(' '));
      const others = more.length > 0 ? `, like ${more.length} more` : '';
      file.warnUnread(`${who} has a position in no row${others}, and was not judged`, absent[1]);
    }
    const { count, line, moved, movedLine } = this.repeats;
    if (count === 0) return;
    const rows =
      count === 1 ? '1 row repeats a time and is' : `${count} rows repeat a time and are`;
    const furthest = `${+this.furthestRepeat.metres.toPrecision(3)} m on line ${this.furthestRepeat.line}`;
    const differ =
      moved > 0
        ? `; the position differs in ${moved}, first on line ${movedLine}, and most by ${furthest}`
        : '';
    file.warn(`${rows} not counted as ${count === 1 ? 'a sample' : 'samples'}${differ}`, line);
  }
}
