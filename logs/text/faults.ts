// What is said of a row that cannot be read.
import { quoted, type InputError } from '../../io/input-error.js';
import { bare } from './cells.js';
import { labelOf } from './columns.js';
import { spareLabels } from './hidden-players.js';
import type { Layout } from './layout.js';
import type { LogFile } from './log-file.js';
import { meaningOf } from './names.js';
import { isNumber } from './numbers.js';
import type { Column } from './table.js';

/** Past these, a double cannot tell a stride or a millimetre, and its square may overflow. */
export const MAX_TRACK_SECONDS = 1e9;
export const MAX_METRES = 1e12;

/** A row that is earlier than its track's last. */
export interface StepBack {
  row: string[];
  /** The track's last row, if that is still here, and its line. */
  before?: string[];
  beforeLine: number;
  seconds: number;
  /** Whether it lies where the movement would have gone next. */
  goesOn: boolean;
}

export class Faults {
  constructor(
    private readonly file: LogFile,
    private readonly layout: Layout,
  ) {}

  wrongWidth({ length }: string[], line: number): InputError {
    const { width, separator, names } = this.layout.table;
    const others = names?.length === width ? 'the heading has' : 'those before it have';
    const commas = separator === ',' && length > width;
    return this.file.error(
      `this row has ${length} column${length === 1 ? '' : 's'}, and ${others} ${width}${commas ? '; a cell with a comma in it needs quotes' : ''}`,
      line,
    );
  }

  notAPosition(metres: number, row: string[], column: Column, line: number): InputError {
    if (Number.isNaN(metres)) return this.notANumber(row, column, line);
    return this.file.error(
      `${quoted(row[column.index].trim())} in ${column.label} is more than ${MAX_METRES.toExponential()} m from the origin; mend the row or delete it`,
      line,
    );
  }

  tooLate(row: string[], line: number): InputError {
    const { index, label } = this.layout.t!;
    return this.file.error(
      `${quoted(row[index].trim())} in ${label} is more than ${MAX_TRACK_SECONDS.toExponential()} s after its track's first sample; mend the row that is wrong, or delete it`,
      line,
    );
  }

  notANumber(row: string[], column: Column, line: number): InputError {
    const { t, movers, numbers, stamps } = this.layout;
    const cell = row[column.index].trim();
    const isThird = movers.some(({ y, z }) => y && z === column);
    let problem = `${quoted(cell)} in ${column.label} is not a number; mend the row or delete it`;
    if (cell === '' && isThird)
      problem = `${column.label} is empty; if not all movers have it, give ${this.file.withColumn('z', 'none')}`;
    else if (cell === '') problem = `${column.label} is empty; fill it in or delete the row`;
    else if (column === t && (stamps.areDates || /\d[-/:]\d/.test(cell)))
      problem = `${quoted(cell)} in ${column.label} is not a time; write all as numbers, or all like 2024-03-01T12:00:00.250Z${this.otherClock}`;
    else if (isNumber(cell))
      problem = `${quoted(cell)} in ${column.label} does not have a ${numbers.mark === ',' ? 'comma' : 'point'} for decimals, as the other numbers do`;
    return this.file.error(problem, line);
  }

  backwards({ row, before, beforeLine, seconds, goesOn }: StepBack, line: number): InputError {
    const { file, layout } = this;
    const { id, t, table } = layout;
    const by = `by ${+seconds.toPrecision(4)} s from line ${beforeLine}`;
    if (goesOn) {
      return file.error(
        `the clock in ${t!.label} steps back ${by}, while the movement goes on; split the file there${this.otherClock}`,
        line,
      );
    }
    const isSteady = (i: number): boolean => table.firstRows[0][i] === table.firstRows.at(1)?.[i];
    const label = spareLabels(layout).find((i) => before && before[i] !== row[i] && isSteady(i));
    const whose = id ? ` for ${quoted(bare(row[id.index]))}` : '';
    let advice = 'sort the rows by time';
    if (label !== undefined && !id)
      advice = `${labelOf(table, label)} changes there, so if that is the player, give ${file.withColumn('id', label + 1)}`;
    else if (label !== undefined)
      advice = `${labelOf(table, label)} changes there, so give each of its values a file of its own${this.otherClock}`;
    else if (!id)
      advice += `, or, if they are of several players, name their column with ${file.withColumn('id', 'NAME')}`;
    return file.error(`time runs backwards${whose}, ${by}; ${advice}`, line);
  }

  /** Advice, if another column may be the time. */
  private get otherClock(): string {
    const { names = [] } = this.layout.table;
    const other = names.find(
      (name, i) => meaningOf(name).role === 't' && i !== this.layout.t?.index,
    );
    return other === undefined ? '' : `, or give ${this.file.withColumn('t', other)}`;
  }
}
