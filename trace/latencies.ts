import Papa from 'papaparse';
import { folded, InputError, mayBeThousands, parseWritten, plainDigits } from './input.js';
import { quoted, readText, unquoted } from './input.js';

const MAX_BYTES = 1024 * 1024;
export const MAX_LATENCY_MS = 10_000;
const LAYOUT =
  'the first row names the regions, and each later row is a region and its one-way latencies in ms';

/** How far down a heading is looked for, among the rows that could be one. */
const MOST_TITLE_ROWS = 10;
const MS = /\s*(\(ms\)|\[ms\])$/i;
const OTHER_UNIT = /[([](s|sec|[uμn]s)[)\]]|^(s|sec|[uμn]s)$|\b(micro|nano)?seconds\b/;

export interface LatencyMatrix {
  regions: string[];
  /** `ms[from][to]`, one way. */
  ms: number[][];
}

interface Row {
  line: number;
  cells: string[];
}

/** Where the names of the regions are: along one row, and down one column. */
interface Frame {
  heading: Row;
  labels: number;
  body: Row[];
}

/** Reads a region-by-region table. A position's column is the number of its cell. */
export function readLatencies(source: string): LatencyMatrix {
  const text = readText(source, MAX_BYTES);
  const refusal = ({ line }: Row, cell: number, problem: string): InputError =>
    new InputError({ source, line, column: cell + 1 }, problem);
  // The heading may start with #, so only its width tells it from a title or a comment above it.
  const tables = [',', ';', '\t', '|'].map((delimiter) => rowsOf(text, delimiter));
  const rows = tables.reduce((a, b) => (widthOf(b) >= widthOf(a) ? b : a));
  if (widthOf(rows) < 2) {
    const problem = `this is not a table, with commas, semicolons or tabs; ${LAYOUT}`;
    throw new InputError({ source }, problem);
  }
  const { heading, labels, body } = frameOf(rows);
  const corner = heading.cells[labels] ?? '';
  if (OTHER_UNIT.test(folded(corner)))
    throw refusal(heading, labels, `${quoted(corner)} names another unit; give milliseconds`);

  const named = new Set(body.map(({ cells }) => keyOf(cells[labels])));
  const cellsOf = (column: number): string[] => body.map(({ cells }) => cells[column] ?? '');
  // A column with numbers and no row is a region that has lost its row. One of words is remarks.
  const isRemark = (column: number): boolean =>
    !named.has(keyOf(heading.cells[column])) &&
    !cellsOf(column).some((cell) => /^[-+]?[\d., ]+$/.test(digitsOf(cell))) &&
    (heading.cells[column] === '' || cellsOf(column).some((cell) => /\p{L}/u.test(cell)));
  const others = [...heading.cells.keys()].filter((column) => column !== labels);
  const columns = others.filter((column) => !isRemark(column));
  const regions = columns.map((column) => heading.cells[column].replace(MS, ''));
  const keys = regions.map(keyOf);
  const repeated = keys.findIndex((key, i) => keys.indexOf(key) !== i);
  if (repeated >= 0) {
    const problem = `${quoted(regions[repeated])} is named twice; ${LAYOUT}`;
    throw refusal(heading, columns[repeated], problem);
  }

  const values = body.flatMap(({ cells }) => columns.map((column) => digitsOf(cells[column])));
  const marks = decimalMarks(values);
  const ms = new Map<string, number[]>();
  for (const row of body) {
    const { cells } = row;
    const region = cells[labels] ?? '';
    const key = keyOf(region);
    if (key === '' && !keys.includes(key))
      throw refusal(
        row,
        labels,
        `this row names no region, and units other than ms are not read; ${LAYOUT}`,
      );
    if (!keys.includes(key)) {
      const problem = `${quoted(region)} is not a region of line ${heading.line}; ${LAYOUT}`;
      throw refusal(row, labels, problem);
    }
    if (ms.has(key)) throw refusal(row, labels, `${quoted(region)} has a row already`);
    // With decimal commas between commas, a row spills into the columns after its own.
    const spills = cells.some(
      (cell, i) => i >= heading.cells.length && i !== labels && cell !== '',
    );
    if (spills || cells.length <= columns.at(-1)!) {
      const count = cells.length - 1 - (spills ? others.length - columns.length : 0);
      const cause = spills ? '; a decimal comma needs quotes, or semicolons between cells' : '';
      const problem = `this row has ${count} latencies, and there are ${regions.length} regions`;
      throw refusal(row, 0, problem + cause);
    }
    const latencyAt = (column: number): number => {
      const value = milliseconds(digitsOf(cells[column]), marks);
      if (typeof value === 'number') return value;
      throw refusal(row, column, `${quoted(cells[column])} is not a latency; ${value}`);
    };
    ms.set(key, columns.map(latencyAt));
  }
  const absent = keys.findIndex((key) => !ms.has(key));
  if (absent >= 0)
    throw refusal(heading, columns[absent], `${quoted(regions[absent])} has no row; ${LAYOUT}`);
  if (keys.length === 0) throw refusal(heading, 0, `no region has a row; ${LAYOUT}`);
  return { regions, ms: keys.map((key) => ms.get(key)!) };
}

function keyOf(region = ''): string {
  return folded(region.replace(MS, ''));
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
    (row) => row.line > best.heading.line && !/^(#|```)/.test(row.cells[0]) && !isUnits(row),
  );
  return { ...best, body };
}

function rowsOf(text: string, delimiter: string): Row[] {
  let next = 1;
  return Papa.parse<string[]>(text, { delimiter })
    .data.map((raw) => {
      const line = next;
      // A cell in quotes may hold line breaks.
      next += raw.join('').split('\n').length;
      const cells = raw.map((cell) => unquoted(cell.trim()));
      return { line, cells: cells.slice(0, cells.findLastIndex((cell) => cell !== '') + 1) };
    })
    .filter(({ cells }) => cells.length > 0);
}

/** The width that the widest two rows both reach: a table has a heading and at least one row. */
function widthOf(rows: readonly Row[]): number {
  return rows.map(({ cells }) => cells.length).sort((a, b) => b - a)[1] ?? 0;
}

function digitsOf(cell = ''): string {
  return plainDigits(cell).replace(/\s*ms$/i, '');
}

/** Which marks the table is seen to use for decimals, in numbers that can be read only one way. */
function decimalMarks(values: readonly string[]): { point: boolean; comma: boolean } {
  const plain = values.filter((value) => !mayBeThousands(value));
  return {
    point: plain.some((value) => /\.\d+$/.test(value)),
    comma: plain.some((value) => /,\d+$/.test(value)),
  };
}

/** The latency, or else advice. */
function milliseconds(
  digits: string,
  { point, comma }: ReturnType<typeof decimalMarks>,
): number | string {
  if (mayBeThousands(digits) && (digits.includes(',') ? !comma || point : comma)) {
    const [whole, rest] = digits.split(/[.,]/);
    return `its mark could set off decimals or thousands, so write ${whole}.${rest}0 or ${whole}${rest}`;
  }
  const [likelier, other] = comma && !point ? ([',', '.'] as const) : (['.', ','] as const);
  const value = parseWritten(digits, likelier) ?? parseWritten(digits, other);
  if (value !== undefined && value >= 0 && value <= MAX_LATENCY_MS) return value;
  return `give milliseconds, from 0 to ${MAX_LATENCY_MS}, as in 37.5`;
}
