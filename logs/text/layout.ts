import { findRate, isDate, Stamps, type Pace, type Rate } from './clock.js';
import { findColumns, type Columns } from './columns.js';
import { meaningOf } from './names.js';
import { Numbers } from './numbers.js';
import type { Choices, Job } from './options.js';
import type { Batch, Table } from './table.js';

const ENOUGH_STEPS = 200;
/** More than twice the most tracks, so that even the last player is seen again. */
const MAX_SURVEY_ROWS = 25_000;
const MAX_SURVEY_BATCHES = 128;

/** All that it takes to turn a row into a sample. */
export interface Layout {
  table: Table;
  columns: Columns;
  numbers: Numbers;
  stamps: Stamps;
}

/** Reads as far as it takes to know the layout. `first` is what that used up of the table. */
export function survey(job: Job, table: Table, choices: Choices): { layout: Layout; first: Batch } {
  let columns = findColumns(job, table, choices);
  const { first, players } = readFirstRows(table, columns);
  const { id } = columns;
  const isSerial = id && players === first.rows.length && players > 2;
  if (isSerial && !choices.roles.id && meaningOf(table.names?.[id.index] ?? '').rank === 2) {
    // No value comes twice in a column called just `id`: it numbers the rows.
    const { names = [] } = table;
    const index = names.findIndex((name, i) => i !== id.index && meaningOf(name).role === 'id');
    columns = { ...columns, id: index < 0 ? undefined : { index, label: `"${names[index]}"` } };
  }

  const numbers = new Numbers(job, table.separator);
  const needed = [columns.t, columns.x, columns.y, columns.z].flatMap((c) => c?.index ?? []);
  numbers.settle(cellsOf(first, needed), first.lines[0]);
  const areDates = first.rows.slice(0, 3).some((row) => isDate(row[columns.t.index] ?? ''));
  return { layout: { table, columns, numbers, stamps: new Stamps(numbers, areDates) }, first };
}

function* cellsOf({ rows }: Batch, columns: number[]): Generator<string> {
  for (const row of rows) for (const column of columns) yield row[column] ?? '';
}

function readFirstRows(table: Table, { t, id }: Columns): { first: Batch; players: number } {
  const first: Batch = { rows: [], lines: [], last: false, open: false };
  const lastStamps = new Map<string, string>();
  let steps = 0;
  for (let count = 0; count < MAX_SURVEY_BATCHES; count++) {
    const { value: batch } = table.batches.next();
    if (!batch) break;
    for (const [i, row] of batch.rows.entries()) {
      const player = id ? row[id.index] : '';
      if ((lastStamps.get(player) ?? row[t.index]) !== row[t.index]) steps++;
      lastStamps.set(player, row[t.index]);
      first.rows.push(row);
      first.lines.push(batch.lines[i]);
    }
    [first.last, first.open] = [batch.last, batch.open];
    if (steps >= ENOUGH_STEPS || first.rows.length >= MAX_SURVEY_ROWS) break;
  }
  return { first, players: lastStamps.size };
}

export function rateOf(job: Job, layout: Layout, first: Batch): Rate {
  if (layout.stamps.areDates) return { perSecond: 1, description: 'as dates' };
  return findRate(job, layout.columns.t, paceOf(layout, first), layout.table.tum);
}

function paceOf({ columns: { t, id }, stamps, table }: Layout, { rows, lines }: Batch): Pace {
  const pace: Pace = { first: NaN, step: undefined, whole: true };
  const lastStamps = new Map<string, number>();
  const steps: number[] = [];
  for (let i = 0; i < rows.length && steps.length < 2 * ENOUGH_STEPS; i++) {
    if (rows[i].length !== table.width || !stamps.read(rows[i][t.index], lines[i])) continue;
    const [player, stamp] = [id ? rows[i][id.index] : '', stamps.high + stamps.low];
    const step = stamp - (lastStamps.get(player) ?? stamp);
    if (step > 0) steps.push(step);
    lastStamps.set(player, stamp);
    if (Number.isNaN(pace.first)) pace.first = stamp;
    pace.whole &&= Number.isInteger(stamp);
  }
  pace.step = steps.sort((a, b) => a - b).at((steps.length - 1) >> 1);
  return pace;
}
