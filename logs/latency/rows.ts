// The rows of a latency table, and the numbers in their cells.
import { InputError, quoted } from '../../io/input-error.js';
import { folded, mayBeThousands, plainDigits } from '../../io/spelling.js';
import { bare, parseCells, SEPARATORS } from '../text/cells.js';
import { findMark, readNumber } from '../text/numbers.js';

export const MAX_LATENCY_MS = 10_000;
export const LAYOUT =
  'the first row names the regions, and each later row is a region and its latencies in ms; or list pairs under the heading from,to,ms';
/** How far down a heading is looked for, among the rows that could be one. */
export const MOST_TITLE_ROWS = 10;
export const MS = /\s*(\(ms\)|\[ms\])$/i;
const OTHER_UNIT =
  /[([](s|sec|[uμn\ufffd]s)[)\]]|(^|_)(s|sec|[uμn\ufffd]s)$|(\b|_)(micro|nano)?seconds\b/;

export interface Row {
  line: number;
  /** Up to the last that is filled. */
  cells: string[];
  /** How many empty columns to the left of the table were taken off. */
  margin: number;
  /** How many cells it has, with the empty ones at its end. */
  written: number;
}

/** A table as it is written, whichever its layout. */
export interface LatencyTable {
  regions: string[];
  /** `ms[from][to]`. */
  ms: number[][];
  /** The heading of the numbers themselves. */
  caption: string;
  /** Other cells that may say what the numbers are: the regions' headings, and each column of words. */
  labels: string[][];
  /** The rows that hold the table. Any other is a title or a comment. */
  rows: Row[];
  /** The file names no regions, so they are numbered. */
  numbered?: boolean;
  /** The heading of the column that was read, where there was a column to choose. */
  column?: string;
}

/** A position's column is the number of its cell. */
export function refusal(
  source: string,
  { line, margin }: Row,
  cell: number,
  problem: string,
): InputError {
  return new InputError({ source, line, column: margin + cell + 1 }, problem);
}

export function refuseOtherUnit(source: string, heading: Row, cell: number): void {
  const text = heading.cells[cell] ?? '';
  if (OTHER_UNIT.test(folded(text)))
    throw refusal(source, heading, cell, `${quoted(text)} names another unit; give milliseconds`);
}

export function isComment({ cells }: Row): boolean {
  return /^(#|```)/.test(cells[0]);
}

export function isNumeric(cell?: string): boolean {
  return /^[-+]?[\d., ]+(e[-+]?\d+)?$/i.test(digitsOf(cell));
}

/** As people write the latency from a region to itself. */
export function isBlank(cell?: string): boolean {
  return /^[-—]?$/.test(digitsOf(cell));
}

/** Reads a table's cells. `values` are all of them, which show its decimal mark. */
export function latencyReader(
  source: string,
  values: readonly string[],
): (row: Row, column: number, onDiagonal: boolean) => number {
  const { mark } = findMark(values.map(digitsOf));
  return (row, column, onDiagonal) => {
    const cell = row.cells[column] ?? '';
    const digits = digitsOf(cell);
    const value = onDiagonal && isBlank(cell) ? 0 : readNumber(digits, mark ?? '.');
    let advice = `give milliseconds, from 0 to ${MAX_LATENCY_MS}, as in ${mark === ',' ? '37,5' : '37.5'}`;
    if (mayBeThousands(digits) && !digits.includes(mark ?? '.')) {
      const [whole, rest] = digits.split(/[.,]/);
      advice = `its mark could set off decimals or thousands, so write ${whole}${mark ?? '.'}${rest}0 or ${whole}${rest}`;
    } else if (value !== undefined && value >= 0 && value <= MAX_LATENCY_MS) return value;
    throw refusal(source, row, column, `${quoted(cell)} is not a latency; ${advice}`);
  };
}

/** With the words of `avg_rtt` and `avgRtt` set apart. */
export function wordsOf(text: string): string {
  return folded(text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')).replaceAll('_', ' ');
}

export function keyOf(region = ''): string {
  return folded(region.replace(MS, ''));
}

/** The heading may start with #, so only its width tells it from a title or a comment above it. */
export function rowsOf(text: string): Row[] {
  const rows = SEPARATORS.map((separator) => split(text, separator)).reduce((a, b) =>
    widthOf(b) > widthOf(a) ? b : a,
  );
  const width = widthOf(rows);
  const indentOf = ({ cells }: Row): number => cells.findIndex(Boolean);
  const tableMargin = rows.reduce(
    (least, row) => (row.cells.length < width ? least : Math.min(least, indentOf(row))),
    width,
  );
  return rows.map((row) => {
    const margin = Math.min(tableMargin, indentOf(row));
    return {
      line: row.line,
      cells: row.cells.slice(margin),
      margin,
      written: row.written - margin,
    };
  });
}

function split(text: string, separator: string): Row[] {
  const { rows, lines } = parseCells(text, separator);
  return rows.flatMap((row, i) => {
    const cells = row.map(bare);
    cells.length = cells.findLastIndex(Boolean) + 1;
    return cells.length > 0 ? { line: lines[i], cells, margin: 0, written: row.length } : [];
  });
}

/** The width that the widest two rows both reach: a table has a heading and at least one row. */
export function widthOf(rows: readonly Row[]): number {
  return rows.map(({ cells }) => cells.length).sort((a, b) => b - a)[1] ?? 0;
}

function digitsOf(cell = ''): string {
  return plainDigits(cell).replace(/\s*ms$/i, '');
}
