// A latency table with the regions named along a row and down a column.
import { quoted } from '../../io/input-error.js';
import {
  isBlank,
  isComment,
  isNumeric,
  keyOf,
  latencyReader,
  LAYOUT,
  MOST_TITLE_ROWS,
} from './rows.js';
import { MS, refusal, refuseOtherUnit, widthOf, type Row, type Table } from './rows.js';

/** Words that mark a heading, even where its names are numbers. */
const CORNER = /from|src|source|region|node|site|latenc|rtt|ping|\b(ms|id)\b/i;

/** Where the names of the regions are: along one row, and down one column. */
interface Frame {
  heading: Row;
  labels: number;
  body: Row[];
}

export function readMatrix(source: string, rows: readonly Row[]): Table {
  const { heading, labels, body } = frameOf(rows);
  const corner = heading.cells[labels] ?? '';
  refuseOtherUnit(source, heading, labels);

  const named = new Set(body.map(({ cells }) => keyOf(cells[labels])));
  const cellsOf = (column: number): string[] => body.map(({ cells }) => cells[column] ?? '');
  // A column with numbers and no row is a region that has lost its row. One of words is remarks.
  const isRemark = (column: number): boolean =>
    !named.has(keyOf(heading.cells[column])) &&
    !cellsOf(column).some(isNumeric) &&
    (heading.cells[column] === '' || cellsOf(column).some((cell) => /\p{L}/u.test(cell)));
  const others = [...heading.cells.keys()].filter((column) => column !== labels);
  const columns = others.filter((column) => !isRemark(column));
  const regions = columns.map((column) => heading.cells[column].replace(MS, ''));
  const keys = regions.map(keyOf);
  const repeated = keys.findIndex((key, i) => keys.indexOf(key) !== i);
  if (repeated >= 0) {
    const problem = `${quoted(regions[repeated])} is named twice; ${LAYOUT}`;
    throw refusal(source, heading, columns[repeated], problem);
  }

  // Taking a first row of latencies for names would lose a region.
  if (regions.length > 0 && regions.every(isNumeric)) {
    const blankDiagonal = body.every(({ cells }, i) => isBlank(cells[columns[i]]));
    const counting = regions.every((name, i) => Number(name) === Number(regions[0]) + i);
    if (!CORNER.test(corner) && (isNumeric(corner) || blankDiagonal || !counting)) {
      const problem = `this row may hold names or latencies; if names, write from/to in this cell, and if latencies, give a square of numbers alone, with 0 on its diagonal`;
      throw refusal(source, heading, labels, problem);
    }
  }

  const latencyAt = latencyReader(source, columns.flatMap(cellsOf));
  const ms = new Map<string, number[]>();
  for (const row of body) {
    const { cells } = row;
    const region = cells[labels] ?? '';
    const key = keyOf(region);
    if (key === '' && !keys.includes(key))
      throw refusal(
        source,
        row,
        labels,
        `this row names no region, and units other than ms are not read; ${LAYOUT}`,
      );
    if (!keys.includes(key)) {
      const problem = `${quoted(region)} is not a region of line ${heading.line}; ${LAYOUT}`;
      throw refusal(source, row, labels, problem);
    }
    if (ms.has(key)) throw refusal(source, row, labels, `${quoted(region)} has a row already`);
    // With decimal commas between commas, a row spills into the columns after its own.
    const spills = cells.some(
      (cell, i) => i >= heading.cells.length && i !== labels && cell !== '',
    );
    if (spills || (key === keys.at(-1) ? row.written : cells.length) <= columns.at(-1)!) {
      const count = cells.length - 1 - (spills ? others.length - columns.length : 0);
      const cause = spills ? '; a decimal comma needs quotes, or semicolons between cells' : '';
      const problem = `this row has ${count} latencies, and there are ${regions.length} regions`;
      throw refusal(source, row, 0, problem + cause);
    }
    ms.set(
      key,
      columns.map((column, i) => latencyAt(row, column, keys[i] === key)),
    );
  }
  const absent = keys.findIndex((key) => !ms.has(key));
  if (absent >= 0)
    throw refusal(
      source,
      heading,
      columns[absent],
      `${quoted(regions[absent])} has no row; ${LAYOUT}`,
    );
  if (keys.length === 0) throw refusal(source, heading, 0, `no region has a row; ${LAYOUT}`);
  return {
    regions,
    ms: keys.map((key) => ms.get(key)!),
    caption: corner,
    labels: [regions, ...others.filter(isRemark).map(cellsOf)],
    rows: [heading, ...body],
  };
}

/** The row and the column that share the most names. Of equals, the first wide row and column 1. */
function frameOf(rows: readonly Row[]): Frame {
  const width = widthOf(rows);
  const first = rows.find(({ cells }) => cells.length >= width)!;
  const headings = rows.filter(({ cells }) => cells.length > 1).slice(0, MOST_TITLE_ROWS);
  const margin = rows.reduce(
    (least, { cells }) => Math.min(least, cells.length < width ? least : cells.findIndex(Boolean)),
    width,
  );
  let best = { heading: first, labels: 0, shared: -1 };
  for (const labels of new Set([0, margin, width - 1])) {
    const lastLines = new Map(rows.map(({ cells, line }) => [keyOf(cells[labels]), line]));
    for (const heading of [first, ...headings]) {
      const names = heading.cells.filter((cell, i) => i !== labels && cell !== '').map(keyOf);
      // Latencies repeat too, so numbers count as names only in the usual place.
      const usual = heading === first && labels === 0;
      const shared = [...new Set(names)].filter(
        (name) => (usual || /^\D/.test(name)) && (lastLines.get(name) ?? 0) > heading.line,
      ).length;
      if (shared > best.shared) best = { heading, labels, shared };
    }
  }
  const isUnits = ({ cells }: Row): boolean =>
    cells.every((cell, i) => i === best.labels || /^[([]?ms[)\]]?$|^$/i.test(cell)) &&
    cells.some((cell, i) => i !== best.labels && cell !== '');
  const body = rows.filter(
    (row) => row.line > best.heading.line && !isComment(row) && !isUnits(row),
  );
  return { ...best, body };
}
