// The rows of a latency table, and the numbers in their cells.
import Papa from 'papaparse';
import { InputError } from '../../io/input-error.js';
import { folded, mayBeThousands, parseWritten, plainDigits } from '../../io/spelling.js';
import { quoted } from '../../io/input-error.js';
import { unquoted } from '../../io/spelling.js';

export const MAX_LATENCY_MS = 10_000;
export const LAYOUT =
  'the first row names the regions, and each later row is a region and its latencies in ms; or list pairs under the heading from,to,ms';
/** How far down a heading is looked for, among the rows that could be one. */
export const MOST_TITLE_ROWS = 10;
export const MS = /\s*(\(ms\)|\[ms\])$/i;
const OTHER_UNIT = /[([](s|sec|[uμn]s)[)\]]|(^|_)(s|sec|[uμn]s)$|(\b|_)(micro|nano)?seconds\b/;

export interface Row {
  line: number;
  /** Up to the last that is filled. */
  cells: string[];
  /** How many cells it has, with the empty ones at its end. */
  written: number;
}

/** A table as it is written, whichever its layout. */
export interface Table {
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
export function refusal(source: string, { line }: Row, cell: number, problem: string): InputError {
  return new InputError({ source, line, column: cell + 1 }, problem);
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
  const marks = decimalMarks(values.map(digitsOf));
  return (row, column, onDiagonal) => {
    const cell = row.cells[column] ?? '';
    const value = onDiagonal && isBlank(cell) ? 0 : milliseconds(digitsOf(cell), marks);
    if (typeof value === 'number') return value;
    throw refusal(source, row, column, `${quoted(cell)} is not a latency; ${value}`);
  };
}

/** With the words of `avg_rtt` and `avgRtt` set apart. */
export function wordsOf(text: string): string {
  return folded(text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')).replaceAll('_', ' ');
}

export function keyOf(region = ''): string {
  return folded(region.replace(MS, ''));
}

export function rowsOf(text: string, delimiter: string): Row[] {
  let next = 1;
  return Papa.parse<string[]>(text, { delimiter })
    .data.map((raw) => {
      const line = next;
      // A cell in quotes may hold line breaks.
      next += raw.join('').split('\n').length;
      const cells = raw.map((cell) => unquoted(cell.trim()));
      const filled = cells.findLastIndex((cell) => cell !== '') + 1;
      return { line, cells: cells.slice(0, filled), written: raw.length };
    })
    .filter(({ cells }) => cells.length > 0);
}

/** The width that the widest two rows both reach: a table has a heading and at least one row. */
export function widthOf(rows: readonly Row[]): number {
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
