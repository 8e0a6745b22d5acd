import Papa from 'papaparse';
import { initParser, type Parser, type Schema } from 'udsv';

export interface Cells {
  rows: string[][];
  /** The text after the last whole row: the start of a quoted cell that goes on in the next block. */
  rest: string;
  /** The first row with a stray or an unclosed quote. */
  misquoted?: number;
}

/** Any delimited text. Unless it is `complete`, it must end in a line end. */
export function parseAny(text: string, delimiter: string, complete: boolean): Cells {
  // The fast mode, which splits strings, is the slower one.
  const parser = new Papa.Parser({ delimiter, newline: '\n', fastMode: false });
  const { data, errors, meta } = parser.parse(text, 0, !complete) as Papa.ParseResult<string[]>;
  return { rows: data, rest: text.slice(meta.cursor), misquoted: errors.at(0)?.row };
}

/**
 * Parses text with no quotes whose every line has `width` cells, and declines all other text.
 * uDSV is half as fast again as Papa Parse, because it takes the width on trust.
 */
export class GridParser {
  private readonly parser: Parser;

  constructor(
    private readonly delimiter: string,
    private readonly width: number,
  ) {
    const column = { name: '', type: 's', repl: { empty: '', null: '', NaN: '' } } as const;
    const schema: Schema & { skip: number } = {
      skip: 0,
      col: delimiter,
      row: '\n',
      encl: '',
      esc: '',
      trim: false,
      cols: Array.from({ length: width }, () => column),
    };
    this.parser = initParser(schema);
  }

  parse(text: string): Cells | undefined {
    const { delimiter, width } = this;
    if (!text.endsWith('\n') || text.includes('"')) return undefined;
    // uDSV does not stop if it runs out of delimiters.
    const lastLine = text.slice(text.lastIndexOf('\n', text.length - 2) + 1);
    if (lastLine.split(delimiter).length !== width) return undefined;

    // A short row takes cells from the next line, and a long one leaves its excess in its last cell.
    const rows = this.parser.stringArrs<string[]>(text);
    let end = 0;
    for (let i = 0; i < rows.length; i++) {
      if (rows[i][width - 1].includes(delimiter)) return undefined;
      end = text.indexOf('\n', end) + 1;
    }
    return end === text.length ? { rows, rest: '' } : undefined;
  }
}
