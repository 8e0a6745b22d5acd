import { findRate, isDate, Stamps, type ClockPattern, type Rate } from './clock.js';
import { findColumns, type Columns } from './columns.js';
import type { LogFile } from './log-file.js';
import { meaningOf } from './names.js';
import { Numbers } from './numbers.js';
import type { Choices } from './options.js';
import type { Column, RowBatch, Table } from './table.js';

const ENOUGH_STEPS = 200;
/** More than twice the most tracks, so that even the last player is seen again. */
const MAX_FIRST_ROWS = 25_000;
const MAX_FIRST_BATCHES = 128;

/** All that it takes to turn a row into a sample. */
export interface Layout extends Columns {
  table: Table;
  /** The indexes of the columns that have a role. */
  used: number[];
  numbers: Numbers;
  stamps: Stamps;
}

/** Reads as far as it takes to know the layout. `first` is what that used up of the table. */
export function findLayout(
  file: LogFile,
  table: Table,
  choices: Choices,
): { layout: Layout; first: RowBatch } {
  let columns = findColumns(file, table, choices);
  const { first, players } = readFirstRows(table, columns);
  const { id } = columns;
  const isSerial = id && players === first.rows.length && players > 2;
  if (isSerial && !choices.roles.id && meaningOf(table.names?.[id.index] ?? '').rank === 2) {
    // No value comes twice in a column called just `id`: it numbers the rows.
    const { names = [] } = table;
    const index = names.findIndex((name, i) => i !== id.index && meaningOf(name).role === 'id');
    columns = { ...columns, id: index < 0 ? undefined : { index, label: `"${names[index]}"` } };
  }

  const numbers = new Numbers(file, table.separator);
  const { t, movers } = columns;
  const needed = indexesOf([t, ...movers.flatMap(({ x, y, z }) => [x, y, z])]);
  const used = [...needed, ...indexesOf([columns.id, ...movers.flatMap(({ excuses }) => excuses)])];
  const cells = first.rows.flatMap((row) => needed.map((column) => row[column] ?? ''));
  numbers.settleMark(cells, first.lines[0]);
  const areDates = !!t && first.rows.slice(0, 3).some((row) => isDate(row[t.index] ?? ''));
  const stamps = new Stamps(numbers, areDates);
  return { layout: { ...columns, table, used, numbers, stamps }, first };
}

export function indexesOf(columns: readonly (Column | undefined)[]): number[] {
  return columns.flatMap((column) => column?.index ?? []);
}

function readFirstRows(table: Table, { t, id }: Columns): { first: RowBatch; players: number } {
  const first: RowBatch = { rows: [], lines: [], last: false, open: false };
  const lastStamps = new Map<string, string>();
  let steps = 0;
  for (let count = 0; count < MAX_FIRST_BATCHES; count++) {
    const { value: batch } = table.batches.next();
    if (!batch) break;
    for (const [i, row] of batch.rows.entries()) {
      const player = id ? row[id.index] : '';
      const stamp = t ? row[t.index] : String(batch.lines[i]);
      if ((lastStamps.get(player) ?? stamp) !== stamp) steps++;
      lastStamps.set(player, stamp);
      first.rows.push(row);
      first.lines.push(batch.lines[i]);
    }
    [first.last, first.open] = [batch.last, batch.open];
    if (steps >= ENOUGH_STEPS || first.rows.length >= MAX_FIRST_ROWS) break;
  }
  return { first, players: lastStamps.size };
}

export function rateOf(file: LogFile, layout: Layout, first: RowBatch): Rate {
  const { t, stamps, table } = layout;
  const { tickRate } = file.options;
  if (!t) return { perSecond: tickRate!, description: `in ticks at ${tickRate} a second` };
  if (stamps.areDates) return { perSecond: 1, description: 'as dates' };
  return findRate(file, t, patternOf(layout, t, first), table.tum);
}

function patternOf(
  { id, stamps, table }: Layout,
  t: Column,
  { rows, lines }: RowBatch,
): ClockPattern {
  const pattern: ClockPattern = { first: NaN, step: undefined, whole: true };
  const lastStamps = new Map<string, number>();
  const steps: number[] = [];
  for (let i = 0; i < rows.length && steps.length < 2 * ENOUGH_STEPS; i++) {
    if (rows[i].length !== table.width || !stamps.read(rows[i][t.index], lines[i])) continue;
    const [player, stamp] = [id ? rows[i][id.index] : '', stamps.high + stamps.low];
    const step = stamp - (lastStamps.get(player) ?? stamp);
    if (step > 0) steps.push(step);
    lastStamps.set(player, stamp);
    if (Number.isNaN(pattern.first)) pattern.first = stamp;
    pattern.whole &&= Number.isInteger(stamp);
  }
  pattern.step = steps.sort((a, b) => a - b).at((steps.length - 1) >> 1);
  return pattern;
}
