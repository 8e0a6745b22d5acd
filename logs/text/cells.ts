// Splits delimited text into rows of cells, for logs and latency tables alike.
import Papa from 'papaparse';
import { unquoted } from '../../io/spelling.js';

/** Of two that fit a file equally well, the earlier is taken. */
export const SEPARATORS = ['\t', ';', ',', '|'];

export interface Cells {
  rows: string[][];
  /** The line on which each row starts, and then the line after the last row. */
  lines: number[];
  /** The text after the last whole row: the start of a quoted cell that goes on in the next block. */
  rest: string;
  /** The first row with a stray or an unclosed quote. */
  misquoted?: number;
}

/** `text` begins on `line`. Unless it is `complete`, it must end in a line end. */
export function parseCells(text: string, delimiter: string, line = 1, complete = true): Cells {
  const parser = new Papa.Parser({ delimiter, newline: '\n' });
  const { data, errors, meta } = parser.parse(text, 0, !complete) as Papa.ParseResult<string[]>;
  const hasQuotes = text.includes('"');
  const lines = [line];
  for (const row of data) lines.push((line += hasQuotes ? countLines(row.join('')) : 1));
  return { rows: data, lines, rest: text.slice(meta.cursor), misquoted: errors.at(0)?.row };
}

export function countLines(text: string): number {
  return text.includes('\n') ? text.split('\n').length : 1;
}

/** A cell without the padding and the quotes that spreadsheets and people put around it. */
export function bare(cell: string): string {
  return unquoted(cell.trim()).replace(/^=?"(.*)"$|^'(.*?)'?$/, '$1$2');
}
