import { labelOf } from './columns.js';
import { indexesOf, type Layout } from './layout.js';
import type { LogFile } from './log-file.js';
import type { RowBatch } from './table.js';

/** A row, and how far it lies from the one before it in its track. */
export interface Jump {
  batch: RowBatch;
  index: number;
  length: number;
}

/** How much shorter the steps must become, once rows are parted by a column, to prove it the player. */
const SHORTER_BY = 4;

/** The columns with no role whose cells are names or whole numbers, as a player's would be. */
export function spareLabels({ table, used }: Layout): number[] {
  const isFraction = (cell = ''): boolean => /^\s*[-+]?\d*[.,]\d*[1-9]\d*(e.*)?\s*$/i.test(cell);
  return Array.from({ length: table.width }, (_, i) => i).filter(
    (i) => !used.includes(i) && !table.firstRows.some((row) => isFraction(row[i])),
  );
}

/**
 * Refuses rows that jump to and fro between players whom a spare column tells apart.
 * Read as one track, they would be a flagrant cheat.
 */
export function refuseHiddenPlayers(
  file: LogFile,
  layout: Layout,
  labels: number[],
  batch: RowBatch,
): void {
  const { id, movers, numbers, table } = layout;
  const axes = indexesOf([movers[0].x, movers[0].y, movers[0].z]);
  const samples = batch.rows
    .map((row, i) => ({
      row,
      line: batch.lines[i],
      player: id ? row[id.index] : '',
      position: axes.map((axis) => numbers.read(row[axis] ?? '', batch.lines[i])),
    }))
    .filter(({ position }) => position.every(Number.isFinite));

  for (const label of labels) {
    type Sample = (typeof samples)[number];
    const [lastOfTrack, lastOfLabel] = [new Map<string, Sample>(), new Map<string, Sample>()];
    let [returns, nearer, line] = [0, 0, 0];
    for (const sample of samples) {
      const key = `${sample.player}\n${sample.row[label]}`;
      const [before, own] = [lastOfTrack.get(sample.player), lastOfLabel.get(key)];
      if (before && own && before !== own) {
        const from = ({ position }: Sample): number =>
          Math.hypot(...position.map((value, axis) => value - sample.position[axis]));
        returns++;
        if (from(own) * SHORTER_BY < from(before) && nearer++ === 0) line = before.line;
      }
      lastOfTrack.set(sample.player, sample);
      lastOfLabel.set(key, sample);
    }
    if (nearer >= 3 && nearer > returns / 2) {
      throw file.error(
        `the rows jump between several movers, whom ${labelOf(table, label)} tells apart; give ${file.withColumn('id', label + 1)} to read a track for each, or id=none for one track`,
        line,
      );
    }
  }
}

/** Players whose rows follow one another on one clock look like a teleport, and it may be one. */
export function warnOfPlayerChange(
  file: LogFile,
  { table }: Layout,
  labels: number[],
  jump: Jump,
): void {
  const { rows, lines } = jump.batch;
  const same = (a: number, b: number, label: number): boolean =>
    rows[a]?.[label] === rows[b]?.[label];
  const at = jump.index;
  const label = labels.find(
    (i) =>
      at > 0 && !same(at - 1, at, i) && (same(at - 2, at - 1, i) || at < 2) && same(at, at + 1, i),
  );
  if (label === undefined) return;
  file.warn(
    `the position jumps where ${labelOf(table, label)} changes; if that is the player, give ${file.withColumn('id', label + 1)}`,
    lines[at],
  );
}
