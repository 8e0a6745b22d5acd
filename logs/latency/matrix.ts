// A latency table with the regions named along a row and down a column.
import { quoted } from '../../io/input-error.js';
import { isBlank, isComment, isNumeric, keyOf, latencyReader, LAYOUT } from './rows.js';
import { MOST_TITLE_ROWS, MS, refusal, refuseOtherUnit, widthOf } from './rows.js';
import type { LatencyTable, Row } from './rows.js';

/** Words that mark a heading, even where its names are numbers. */
const CORNER = /from|src|source|region|node|site|latenc|rtt|ping|\b(ms|id)\b/i;

/** Where the names of the regions are: along one row, and down one column. */
interface Names {
  heading: Row;
  nameColumn: number;
  body: Row[];
}

export function readMatrix(source: string, rows: readonly Row[]): LatencyTable {
  const { heading, nameColumn, body } = findNames(rows);
  const corner = heading.cells[nameColumn] ?? '';
  refuseOtherUnit(source, heading, nameColumn);

  const named = new Set(body.map(({ cells }) => keyOf(cells[nameColumn])));
  const cellsOf = (column: number): string[] => body.map(({ cells }) => cells[column] ?? '');
  // A column with numbers and no row is a region that has lost its row. One of words is remarks.
  const isRemark = (column: number): boolean =>
    !named.has(keyOf(heading.cells[column])) &&
    !cellsOf(column).some(isNumeric) &&
    (heading.cells[column] === '' || cellsOf(column).some((cell) => /\p{L}/u.test(cell)));
  const others = [...heading.cells.keys()].filter((column) => column !== nameColumn);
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
      throw refusal(source, heading, nameColumn, problem);
    }
  }

  const latencyAt = latencyReader(source, columns.flatMap(cellsOf));
  const ms = new Map<string, number[]>();
  for (const row of body) {
    const { cells } = row;
    const region = cells[nameColumn] ?? '';
    const key = keyOf(region);
    if (key === '' && !keys.includes(key)) {
      const problem = `this row names no region, and units other than ms are not read; ${LAYOUT}`;
      throw refusal(source, row, nameColumn, problem);
    }
    if (!keys.includes(key)) {
      const problem = `${quoted(region)} is not a region of line ${heading.line}; ${LAYOUT}`;
      throw refusal(source, row, nameColumn, problem);
    }
    if (ms.has(key)) throw refusal(source, row, nameColumn, `${quoted(region)} has a row already`);
    // With decimal commas between commas, a row spills into the columns after its own.
    const spills = cells.some(
      (cell, i) => i >= heading.cells.length && i !== nameColumn && cell !== '',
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
  if (absent >= 0) {
    const problem = `${quoted(regions[absent])} has no row; ${LAYOUT}`;
    throw refusal(source, heading, columns[absent], problem);
  }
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
function findNames(rows: readonly Row[]): Names {
  const width = widthOf(rows);
  const first = rows.find(({ cells }) => cells.length >= width)!;
  const headings = rows.filter(({ cells }) => cells.length > 1).slice(0, MOST_TITLE_ROWS);
  let best = { heading: first, nameColumn: 0, shared: -1 };
  for (const nameColumn of [0, width - 1]) {
    const lastLines = new Map(rows.map(({ cells, line }) => [keyOf(cells[nameColumn]), line]));
    for (const heading of [first, ...headings]) {
      const names = heading.cells.filter((cell, i) => i !== nameColumn && cell !== '').map(keyOf);
      // Latencies repeat too, so numbers count as names only in the usual place.
      const usual = heading === first && nameColumn === 0;
      const shared = [...new Set(names)].filter(
        (name) => (usual || /^\D/.test(name)) && (lastLines.get(name) ?? 0) > heading.line,
      ).length;
      if (shared > best.shared) best = { heading, nameColumn, shared };
    }
  }
  const isUnits = ({ cells }: Row): boolean =>
    cells.every((cell, i) => i === best.nameColumn || /^[([]?ms[)\]]?$|^$/i.test(cell)) &&
    cells.some((cell, i) => i !== best.nameColumn && cell !== '');
  const body = rows.filter(
    (row) => row.line > best.heading.line && !isComment(row) && !isUnits(row),
  );
  return { ...best, body };
}
