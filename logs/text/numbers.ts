// The numbers in a table's cells, with a point or a comma for decimals.
import { quoted } from '../../io/input-error.js';
import { parseNumber, parseWritten, plainDigits } from '../../io/spelling.js';
import { bare } from './cells.js';
import type { LogFile } from './log-file.js';

type Mark = '.' | ',';

/** This many cells settle a file's decimal mark. */
const ENOUGH_VOTES = 25;

export function readNumber(cell: string, mark: Mark): number | undefined {
  // "1," is a piece of a list that was split at its spaces.
  return cell.endsWith(',') ? undefined : parseWritten(plainDigits(bare(cell)), mark);
}

export function isNumber(cell: string): boolean {
  return (parseNumber(cell) ?? readNumber(cell, '.') ?? readNumber(cell, ',')) !== undefined;
}

/** The decimal mark of the cells that can be read in one way only, and a cell that has two readings. */
export function findMark(cells: readonly string[]): { mark?: Mark; ambiguous?: string } {
  let [points, commas] = [0, 0];
  let ambiguous: string | undefined;
  for (const cell of cells) {
    if (!/[.,]/.test(cell)) continue;
    const [point, comma] = [readNumber(cell, '.'), readNumber(cell, ',')];
    if (point !== undefined && comma !== undefined) ambiguous ??= cell;
    else if (point !== undefined) points++;
    else if (comma !== undefined) commas++;
    if (points + commas >= ENOUGH_VOTES) break;
  }
  return points + commas === 0 ? { ambiguous } : { mark: commas > points ? ',' : '.' };
}

/** Reads a log's numbers, which all have the same decimal mark. */
export class Numbers {
  /** Undefined for as long as the file has shown whole numbers only. */
  mark: Mark | undefined;

  constructor(
    private readonly file: LogFile,
    private readonly separator: string,
  ) {}

  settleMark(cells: readonly string[], line: number): void {
    const { mark, ambiguous } = findMark(cells);
    this.mark = mark;
    if (ambiguous === undefined) return;
    this.mark = ambiguous.includes(',') ? ',' : '.';
    const doubt = `the ${this.mark === ',' ? 'comma' : 'point'} in ${quoted(ambiguous)} may mark decimals or thousands`;
    if (this.separator === ';' || (this.separator === '\t' && this.mark === '.')) {
      // A number such as 1250 shows that the file does not set thousands apart.
      if (!cells.some((cell) => /^-?\d{4,}$/.test(cell)))
        this.file.warn(`${doubt}; it was taken for decimals`);
    } else if (this.mark === ',') {
      const advice = 'save the file with a point for decimals and no thousands separators';
      throw this.file.error(`${doubt}; ${advice}`, line);
    }
  }

  /** NaN for what is not a finite number. */
  read(cell: string, line: number): number {
    if (this.mark === undefined && /[.,]/.test(cell)) this.settleMark([cell], line);
    const { mark = '.' } = this;
    if (mark === ',' && cell.includes('.')) return readNumber(cell, mark) ?? NaN;
    const plain = mark === ',' ? cell.replace(',', '.') : cell;
    // `Number` also takes blanks and hexadecimals, but those are whole.
    const value = Number(plain);
    if (Number.isFinite(value) && !Number.isInteger(value)) return value;
    return parseNumber(plain) ?? readNumber(cell, mark) ?? NaN;
  }
}
