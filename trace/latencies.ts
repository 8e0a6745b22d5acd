import Papa from 'papaparse';
import { InputError, parseNumber, quoted, readText } from './input.js';

const MAX_BYTES = 1024 * 1024;
export const MAX_LATENCY_MS = 10_000;
const LAYOUT =
  'the first row names the regions, and each later row is a region and its one-way latencies in ms';

export interface LatencyMatrix {
  regions: string[];
  /** `ms[from][to]`, one way. */
  ms: number[][];
}

interface Row {
  line: number;
  cells: string[];
}

/** Reads a region-by-region table. A position's column is the number of its cell. */
export function readLatencies(source: string): LatencyMatrix {
  const text = readText(source, MAX_BYTES);
  // The heading may start with #, so only its width tells it from a title or a comment above it.
  const tables = [',', ';', '\t', '|'].map((delimiter) => ({
    delimiter,
    rows: rowsOf(text, delimiter),
  }));
  const { delimiter, rows } = tables.reduce((a, b) => (widthOf(b.rows) >= widthOf(a.rows) ? b : a));
  const width = widthOf(rows);
  if (width < 2) throw new InputError({ source }, `this is not a table; ${LAYOUT}`);
  const [heading, ...rest] = rows.slice(rows.findIndex(({ cells }) => cells.length >= width));
  const regions = heading.cells.slice(1);
  const keys = regions.map((region) => region.toLowerCase());
  const repeated = keys.findIndex((key, i) => keys.indexOf(key) !== i);
  if (repeated >= 0) {
    throw new InputError(
      { source, line: heading.line, column: repeated + 2 },
      `${quoted(regions[repeated])} is named twice; ${LAYOUT}`,
    );
  }

  const ms = new Map<string, number[]>();
  for (const { line, cells } of rest.filter((row) => !row.cells[0].startsWith('#'))) {
    const [region, ...values] = cells;
    const key = region.toLowerCase();
    if (!keys.includes(key))
      throw new InputError(
        { source, line },
        `${quoted(region)} is not a region of line ${heading.line}; ${LAYOUT}`,
      );
    if (ms.has(key)) throw new InputError({ source, line }, `${quoted(region)} has a row already`);
    if (values.length !== regions.length) {
      throw new InputError(
        { source, line },
        `this row has ${values.length} latencies, and there are ${regions.length} regions`,
      );
    }
    const latencies = values.map((cell, i) => {
      const value = milliseconds(cell, delimiter);
      if (value !== undefined && value >= 0 && value <= MAX_LATENCY_MS) return value;
      throw new InputError(
        { source, line, column: i + 2 },
        `${quoted(cell)} is not a latency; give milliseconds, from 0 to ${MAX_LATENCY_MS}, as in 37.5`,
      );
    });
    ms.set(key, latencies);
  }
  const absent = keys.findIndex((key) => !ms.has(key));
  if (absent >= 0)
    throw new InputError(
      { source, line: heading.line, column: absent + 2 },
      `${quoted(regions[absent])} has no row; ${LAYOUT}`,
    );
  return { regions, ms: keys.map((key) => ms.get(key)!) };
}

function rowsOf(text: string, delimiter: string): Row[] {
  return Papa.parse<string[]>(text, { delimiter })
    .data.map((raw, index) => {
      const cells = raw.map((cell) => cell.trim());
      return {
        line: index + 1,
        cells: cells.slice(0, cells.findLastIndex((cell) => cell !== '') + 1),
      };
    })
    .filter(({ cells }) => cells.length > 0);
}

/** The width that the widest two rows both reach: a table has a heading and at least one row. */
function widthOf(rows: readonly Row[]): number {
  return rows.map(({ cells }) => cells.length).sort((a, b) => b - a)[1] ?? 0;
}

function milliseconds(cell: string, delimiter: string): number | undefined {
  const number = cell.replace(/\s*ms$/i, '');
  // 1,234 could be a thousand times what it seems, so only other forms pass as a decimal comma.
  const decimalComma = delimiter !== ',' && !/^[1-9]\d{0,2},\d{3}$/.test(number);
  return parseNumber(decimalComma ? number.replace(',', '.') : number);
}
