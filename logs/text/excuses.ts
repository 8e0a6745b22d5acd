// Finds what would excuse a log's violations: a column that changes with them, or a moment that all share.
import { labelOf } from './columns.js';
import type { Layout } from './layout.js';
import { asArgument, type LogFile } from './log-file.js';
import type { RowBatch } from './table.js';

/** A column that changes more often than this, from one of a track's rows to the next, is no event. */
const SELDOM = 0.2;
/** It must change this many times as often at a violation as elsewhere. */
const TELLING = 3;
const MOST_NAMED = 3;
const MOST_MOMENTS = 10_000;

export class ExcuseFinder {
  /** The unused columns that seldom change: how often they do, and at how many violations. */
  private readonly columns: { index: number; rate: number; changes: number; line: number }[];
  /** By stamp: how many tracks jumped then. */
  private readonly moments = new Map<string, { tracks: number; line: number }>();
  private jumps = 0;

  constructor(
    private readonly file: LogFile,
    private readonly layout: Layout,
    { rows }: RowBatch,
  ) {
    const { table, used, id } = layout;
    const changes = new Array<number>(table.width).fill(0);
    const lastRows = new Map<string, string[]>();
    for (const row of rows) {
      const player = id ? row[id.index] : '';
      lastRows.get(player)?.forEach((cell, i) => (changes[i] += Number(cell !== row[i])));
      lastRows.set(player, row);
    }
    const steps = Math.max(1, rows.length - lastRows.size);
    this.columns = changes
      .map((count, index) => ({ index, rate: count / steps, changes: 0, line: 0 }))
      .filter(({ index, rate }) => rate < SELDOM && !used.includes(index));
  }

  /** A violation begins at `row`. `before` is its track's row before, if that is still here. */
  jumped(before: string[] | undefined, row: string[], line: number): void {
    const { moments, layout } = this;
    this.jumps++;
    for (const column of this.columns)
      if (before && before[column.index] !== row[column.index] && column.changes++ === 0)
        column.line = line;
    if (!layout.t) return;
    // As a number, which keeps no block of the file alive.
    const stamp = String(layout.stamps.high + layout.stamps.low);
    const moment = moments.get(stamp);
    if (moment) moment.tracks++;
    else if (moments.size < MOST_MOMENTS) moments.set(stamp, { tracks: 1, line });
  }

  /** Call it after the last row. */
  suggest(tracks: number): void {
    const { file, layout, jumps } = this;
    const flag = file.flag('excuse');
    const telling = this.columns
      .filter(({ changes, rate }) => changes > TELLING * rate * jumps)
      .sort((a, b) => b.changes - a.changes)
      .slice(0, MOST_NAMED);
    for (const { index, changes, line } of telling) {
      const where =
        jumps === 1 ? 'the violation begins' : `${changes} of ${jumps} violations begin`;
      const name = asArgument(layout.table.names?.[index] || String(index + 1));
      file.warn(
        `${where} where ${labelOf(layout.table, index)} changes; if the game moves players then, as at a respawn, give ${flag} ${name}`,
        line,
      );
    }
    const [shared] = [...this.moments.values()].sort((a, b) => b.tracks - a.tracks);
    if (telling.length > 0 || !shared || shared.tracks < Math.max(2, tracks / 2)) return;
    file.warn(
      `${shared.tracks} of ${tracks} tracks jump at this moment, as when a round begins; log a column that changes then, and name it with ${flag}`,
      shared.line,
    );
  }
}
