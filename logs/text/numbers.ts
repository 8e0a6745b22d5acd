import { InputError, quoted } from '../../io/input-error.js';
import { parseNumber } from '../../io/spelling.js';
import { warn, type Job } from './options.js';

type Mark = '.' | ',';

const GROUPED = {
  '.': /^[-+]?[1-9]\d{0,2}([,'’ \u00a0\u202f]\d{3})+(\.\d*)?$/,
  ',': /^[-+]?[1-9]\d{0,2}([.'’ \u00a0\u202f]\d{3})+(,\d*)?$/,
};
const POWERS_OF_TEN = Float64Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));
const [MINUS, ZERO] = [45, 48];

/** A cell without the padding and the quotes that spreadsheets and people put around it. */
export function bare(cell: string): string {
  return cell.trim().replace(/^=?"(.*)"$|^'(.*?)'?$/, '$1$2');
}

/** The cell as a program would write it, given that its decimal mark is `mark`. */
export function plainDigits(cell: string, mark: Mark): string {
  const text = bare(cell).replace('−', '-');
  if (GROUPED[mark].test(text))
    return text.replace(mark === '.' ? /[^-\d.]/g : /[^-\d,]/g, '').replace(',', '.');
  if (mark === '.') return text;
  return text.includes('.') || text.endsWith(',') ? '' : text.replace(',', '.');
}

function readAs(cell: string, mark: Mark): number | undefined {
  return parseNumber(plainDigits(cell, mark));
}

export function isNumber(cell: string): boolean {
  return (parseNumber(cell) ?? readAs(cell, '.') ?? readAs(cell, ',')) !== undefined;
}

/** Reads a file's numbers, which all have the same decimal mark. */
export class Numbers {
  /** Open for as long as the file has shown whole numbers only. */
  mark: Mark | undefined;
  private markCode = -1;

  constructor(
    private readonly job: Job,
    private readonly separator: string,
  ) {}

  /** Takes the decimal mark from the cells that can be read in one way only. */
  settle(cells: Iterable<string>, line: number): void {
    const votes = { '.': 0, ',': 0 };
    let twoWays: string | undefined;
    let ungrouped = false;
    for (const cell of cells) {
      ungrouped ||= /^-?\d{4,}$/.test(cell);
      if (!/[.,]/.test(cell)) continue;
      const [point, comma] = [readAs(cell, '.'), readAs(cell, ',')];
      if (point !== undefined && comma !== undefined) twoWays ??= cell;
      else if (point !== comma) votes[point === undefined ? ',' : '.']++;
      if (votes['.'] + votes[','] >= 25) break;
    }
    if (votes['.'] + votes[','] > 0) this.mark = votes[','] > votes['.'] ? ',' : '.';
    else if (twoWays !== undefined) this.mark = this.likelyMark(twoWays, ungrouped, line);
    this.markCode = this.mark?.charCodeAt(0) ?? -1;
  }

  /** `ungrouped`: other numbers in the file run into the thousands with no separator. */
  private likelyMark(cell: string, ungrouped: boolean, line: number): Mark {
    const mark = cell.includes(',') ? ',' : '.';
    const doubt = `the ${mark === ',' ? 'comma' : 'point'} in ${quoted(cell)} may mark decimals or thousands`;
    const spreadsheet = this.separator === ';' || (this.separator === '\t' && mark === '.');
    if (spreadsheet) {
      if (!ungrouped) warn(this.job, `${doubt}; it was taken for decimals`);
    } else if (mark === ',') {
      throw new InputError(
        { source: this.job.source, line },
        `${doubt}; save the file with a point for decimals and no thousands separators`,
      );
    }
    return mark;
  }

  /** NaN for what is not a finite number. */
  read(cell: string, line: number): number {
    // Up to 15 digits over a power of ten are both exact, so their quotient is rounded correctly.
    const { length } = cell;
    const start = cell.charCodeAt(0) === MINUS ? 1 : 0;
    if (length - start > 15 || length === start) return this.readLong(cell, line);
    let digits = 0;
    let decimals = 0;
    for (let i = start; i < length; i++) {
      const code = cell.charCodeAt(i);
      if ((code - ZERO) >>> 0 < 10) digits = digits * 10 + (code - ZERO);
      else if (code === this.markCode && decimals === 0 && i + 1 < length)
        decimals = length - 1 - i;
      else return this.readLong(cell, line);
    }
    return (start === 0 ? digits : -digits) / POWERS_OF_TEN[decimals];
  }

  private readLong(cell: string, line: number): number {
    if (this.mark === '.') {
      // `Number` also takes blanks and hexadecimals, and those are whole.
      const value = Number(cell);
      if (Number.isFinite(value) && !Number.isInteger(value)) return value;
    } else if (this.mark === undefined) this.settle([cell], line);
    return readAs(cell, this.mark ?? '.') ?? NaN;
  }
}
