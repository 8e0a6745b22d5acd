import { bare } from './cells.js';
import type { LogFile } from './log-file.js';
import type { Numbers } from './numbers.js';
import { PER_SECOND, TIME_UNITS } from './options.js';
import type { Column } from './table.js';

const DEFAULT_TICK_RATE = 40;
/** From 1,000 Hz to 0.5 Hz, with room for a clock that wavers. */
const USUAL_STEP_S = { least: 0.0009, most: 2.2 };
/** Where something else speaks for the unit, this much between samples does not speak against it. */
const MAX_STEP_S = 4;
/** Outside of this, a heading's unit is more likely wrong than right. */
const CREDIBLE_STEP_S = { least: 0.0002, most: 60 };
/** A log of every few ticks looks like one in milliseconds, at a rate that few games log at. */
const MAX_TICK_STEP = 10;
/** Ticks of 100 ns at up to 240 Hz look like microseconds at a tenth of the rate. */
const MIN_100_NS_STEP = 40_000;
/** Unix time from 2001 to 2096. */
const EPOCH_S = { least: 1e9, most: 4e9 };

const DIGITS = /^\d+$/;
const DATE =
  /^(?:(\d{4}[-/]\d\d[-/]\d\d[T ]|\d{8}T)|(\d+) days?,? )?(\d\d?:\d\d:\d\d|(?<=T)\d{6})(?:[.,](\d+))? ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?$/i;
const DAY_S = 86_400;

/** An ISO date with its time, a time of day alone, or a time after so many days, as pandas writes it. */
export function isDate(cell: string): boolean {
  return DATE.test(bare(cell));
}

/** Reads stamps in two parts, since a nanosecond stamp does not fit in one number. */
export class Stamps {
  /** The last stamp read is `high + low`, in the file's unit. */
  high = 0;
  low = 0;
  private second = { text: '', value: NaN };

  constructor(
    private readonly numbers: Numbers,
    readonly areDates: boolean,
  ) {}

  /** False for what is not a stamp. */
  read(cell: string, line: number): boolean {
    if (this.areDates) this.readDate(cell);
    else if (cell.length > 16 && DIGITS.test(cell)) this.readLong(cell, line);
    else {
      this.high = 0;
      this.low = this.numbers.read(cell, line);
      if (this.low > Number.MAX_SAFE_INTEGER) {
        const [whole] = cell.split(this.numbers.mark ?? '.');
        if (!/e/i.test(cell)) this.readLong(whole.replace(/\D/g, ''), line);
      }
    }
    return !Number.isNaN(this.high + this.low);
  }

  private readLong(digits: string, line: number): void {
    this.high = this.numbers.read(digits.slice(0, -9), line) * 1e9;
    this.low = this.numbers.read(digits.slice(-9), line);
  }

  private readDate(cell: string): void {
    const [, day = '', days = '', time = '', fraction = '0', zone = 'Z'] =
      DATE.exec(cell) ?? DATE.exec(bare(cell)) ?? [];
    const text = `${day}${days} ${time}${zone}`;
    if (text !== this.second.text) {
      const date = (day || '19700101').replace(/^(\d{4})\D?(\d\d)\D?(\d\d).*/, '$1-$2-$3');
      const clock = time.replace(/^(\d\d)(\d\d)(?=\d)/, '$1:$2:').padStart(8, '0');
      const offset = /\d/.test(zone) ? zone.replace(':', '').padEnd(5, '0') : 'Z';
      let value = Date.parse(`${date}T${clock}${offset}`) / 1000 + DAY_S * Number(days);
      // A time of day is on the day that brings it nearest to the last, so that midnight is no step.
      if (!day && !days) value += DAY_S * (Math.round((this.second.value - value) / DAY_S) || 0);
      this.second = { text, value };
    }
    this.high = this.second.value;
    this.low = Number(`0.${fraction}`);
  }
}

/** What the first rows show of the clock, in the file's unit. */
export interface ClockPattern {
  first: number;
  /** The median time from one of a track's samples to its next. */
  step: number | undefined;
  whole: boolean;
}

export interface Rate {
  perSecond: number;
  /** For the user to read. */
  description: string;
}

/** The unit of a clock that counts in numbers: as stated, or the only one that fits. */
export function findRate(file: LogFile, column: Column, pattern: ClockPattern, tum: boolean): Rate {
  const { tickRate } = file.options;
  const [unit, reason] = column.unit ? [column.unit, ''] : inferUnit(file, column, pattern, tum);
  const perSecond = PER_SECOND[unit] ?? tickRate ?? DEFAULT_TICK_RATE;
  const stepS = (pattern.step ?? NaN) / perSecond;
  if (stepS > CREDIBLE_STEP_S.most || (stepS < CREDIBLE_STEP_S.least && !(tum && unit === 's'))) {
    const problem = `read in ${unit}, ${column.label} puts the samples ${+stepS.toPrecision(3)} s apart`;
    if (column.unitIsGiven) file.warn(`${problem}; is that its unit?`);
    else {
      throw file.error(`${problem}; give its true unit with ${file.flag('timeUnit')}`);
    }
  }
  if (unit !== 'ticks') return { perSecond, description: `in ${unit}${reason}` };
  if (tickRate === undefined) {
    file.warn(
      `${column.label} counts ticks, and ${DEFAULT_TICK_RATE} a second were assumed; every acceleration depends on it, so give ${file.flag('tickRate')}`,
    );
  }
  return { perSecond, description: `in ticks at ${perSecond} a second` };
}

function inferUnit(
  file: LogFile,
  column: Column,
  pattern: ClockPattern,
  tum: boolean,
): [string, string] {
  const { first, step, whole } = pattern;
  if (step === undefined) return ['s', ''];
  const units = Object.keys(PER_SECOND);
  const stepIn = (unit: string): number => step / PER_SECOND[unit];
  const within = (value: number, { least, most }: typeof EPOCH_S): boolean =>
    value >= least && value <= most;

  // Samples an hour apart are no movement: such stamps count something finer, from a machine's start.
  const epoch = units.find((u) => within(first / PER_SECOND[u], EPOCH_S) && stepIn(u) < 3600);
  if (epoch && stepIn(epoch) <= MAX_STEP_S) return [epoch, ' (Unix time)'];
  const { tickRate } = file.options;
  const doubt = (assumed: string, others: string, option: 'timeUnit' | 'tickRate'): void =>
    file.warn(
      `${column.label} goes up by ${+step.toPrecision(3)} a sample, and ${assumed} were assumed; if it counts ${others}, give ${file.flag(option)}`,
    );
  if (whole && !epoch && tickRate !== undefined) {
    if (step > 1 && Math.abs(step - 1000 / tickRate) < 1)
      doubt('ticks', 'milliseconds', 'timeUnit');
    return ['ticks', ''];
  }
  if (tum && step <= MAX_STEP_S) return ['s', ''];
  const fitting = units.filter((unit) => within(stepIn(unit), USUAL_STEP_S));
  if (fitting.length === 1 && !epoch && !tum) {
    const [unit] = fitting;
    if (whole && unit === 'ms' && step <= MAX_TICK_STEP) doubt('milliseconds', 'ticks', 'tickRate');
    if (unit === 'us' && step > MIN_100_NS_STEP)
      doubt('microseconds', 'ticks of 100 ns, as on Windows', 'tickRate');
    return [unit, ` (which makes ${+(1 / stepIn(unit)).toPrecision(3)} Hz)`];
  }
  if (fitting.includes('s') && !epoch) {
    doubt('seconds', 'milliseconds or ticks', 'timeUnit');
    return ['s', ''];
  }
  throw file.error(
    `the time in ${column.label} goes up by ${+step.toPrecision(3)} a sample, which does not show its unit; give ${file.flag('timeUnit')} (${TIME_UNITS.join(', ')})`,
  );
}
