import Papa from 'papaparse';

export type Cell = string | number | null;

/** A table of results, for other programs to read. */
export interface Sheet {
  columns: string[];
  rows: Cell[][];
}

/** What a spreadsheet would run. A signed number, such as a gravity of -9.81, is no formula. */
const FORMULA = /^(?![-+]\d+(\.\d+)?(e[-+]?\d+)?$)[=+\-@\t\r]/i;

export function asCsv({ columns, rows }: Sheet): string {
  return `${Papa.unparse([columns, ...rows], { newline: '\n', escapeFormulae: FORMULA })}\n`;
}

export function asMarkdown({ columns, rows }: Sheet): string {
  const text = (cell: Cell): string =>
    typeof cell === 'string'
      ? cell.replace(/[\\`*[\]<>|&~]|(?<!\w)_|_(?!\w)/g, '\\$&').replace(/\s/g, ' ')
      : String(cell ?? '');
  const lines = [columns.map(text), columns.map(() => '---'), ...rows.map((row) => row.map(text))];
  return lines.map((cells) => `| ${cells.join(' | ')} |\n`).join('');
}

/** An object for each row. */
export function asRecords({ columns, rows }: Sheet): Record<string, Cell>[] {
  return rows.map((row) => Object.fromEntries(columns.map((column, c) => [column, row[c]])));
}
