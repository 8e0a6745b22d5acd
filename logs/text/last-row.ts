import { isValue } from './dialect.js';
import { indexesOf, type Layout } from './layout.js';
import { CUT_OFF, type LogFile } from './log-file.js';
import type { Column, RowBatch } from './table.js';
import type { Tracks } from './tracks.js';

const TOTALS = /^\s*((grand |sub)?totals?|sum|summe|gesamt|average|mean)\s*:?\s*$/i;
/** Fewer rows than this do not show how the file writes its numbers. */
const ENOUGH_ROWS = 5;

/** Takes a row of totals, or one that was cut off, from the end of the file's last batch. */
export function trimLastRow(file: LogFile, layout: Layout, batch: RowBatch, tracks?: Tracks): void {
  const { rows, lines } = batch;
  const [row, line] = [rows.at(-1), lines.at(-1)];
  if (!row || line === undefined) return;
  const earlier = rows.slice(0, -1);
  const { t, id } = layout;
  const [{ x, y, z }] = layout.movers;
  const label = row.findIndex(
    (cell, i) => TOTALS.test(cell) && earlier.every((r) => r[i] !== cell),
  );
  const isTotals = label >= 0 && !(label === id?.index && tracks?.has(row[label]));
  const mayBeSample =
    label !== id?.index && [t, x, y, z].every((one) => !one || isValue(row[one.index] ?? ''));
  const cut = batch.open && !isTotals ? cutOff(layout, row, earlier, line) : 'no';
  if (isTotals && mayBeSample)
    file.warnUnread(
      'this row may be totals or a sample, and was left out; delete it, or its label',
      line,
    );
  else if (isTotals) file.warn('this row of totals was left out', line);
  else if (cut === 'yes') file.warnUnread(CUT_OFF, line);
  else if (cut === 'maybe')
    file.warn('the last line has no line end and a short last number: it may be cut off', line);
  if (isTotals || cut === 'yes') {
    rows.pop();
    lines.pop();
  }
}

/** A line with no line end is often whole, so its last cell is held against those above it. */
function cutOff(
  { table, t, id: player, movers, numbers, stamps }: Layout,
  row: string[],
  earlier: string[][],
  line: number,
): 'yes' | 'maybe' | 'no' {
  if (row.length !== table.width) return row.length < table.width ? 'yes' : 'no';
  const at = row.length - 1;
  const read = indexesOf([t, player, ...movers.flatMap(({ x, y, z }) => [x, y, z])]);
  if (!read.includes(at)) return 'no';
  const cell = row[at].trim();
  const id = player?.index;
  if (id === at) {
    const isStartOf = (other = ''): boolean => other !== cell && other.startsWith(cell);
    return earlier.some((other) => isStartOf(other[at]?.trim())) ? 'yes' : 'no';
  }

  const above = earlier
    .filter((other) => other.length === row.length && (id === undefined || other[id] === row[id]))
    .slice(-20)
    .map((other) => other[at].trim());
  const isDate = at === t?.index && stamps.areDates;
  // An empty position is a gap, and as whole as any row.
  const isEmpty = (column?: Column): boolean => !column || row[column.index].trim() === '';
  if (movers.some(({ x, y, z }) => [x, y, z].every(isEmpty) && (z ?? y)!.index === at)) return 'no';
  if (isDate ? !stamps.read(cell, line) : /^[-+]?$|\d[.,]$|\de[-+]?$/i.test(cell)) {
    if (!above.some((other) => other.endsWith('.'))) return 'yes';
  }
  if (above.length < ENOUGH_ROWS || !/\d/.test(cell)) return 'no';
  const decimals = (text: string): number => /[.,].*/.exec(text)?.[0].length ?? 0;
  const longer = above.filter((other) => decimals(other) > decimals(cell)).length;
  const size = (text: string): number => Math.abs(numbers.read(text, line));
  const lostDigits =
    decimals(cell) === 0 &&
    above.slice(-ENOUGH_ROWS).every((other) => size(other) >= 10 && size(other) > 5 * size(cell));
  if (longer === above.length || lostDigits) return 'yes';
  return longer > above.length / 2 ? 'maybe' : 'no';
}
