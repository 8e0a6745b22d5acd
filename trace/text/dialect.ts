import Papa from 'papaparse';
import { InputError, parseNumber } from '../input.js';
import { isDate } from './clock.js';
import { isNamed, meaningOf } from './names.js';
import { bare, isNumber } from './numbers.js';
import { unitNamed, type Choices } from './options.js';
import type { Table } from './table.js';

/** How a delimited file is laid out, and the index of the line where its rows begin. */
export type Dialect = Omit<Table, 'batches'> & { start: number };

const SEPARATORS = ['\t', ';', ',', '|', ' '];
const LINES_TO_LOOK_AT = 40;
const COMMENT = /^\s*"?(#|%|\/\/)/;

/** Leaves one space between cells and drops comments, keeping every line. */
export function singleSpaced(text: string): string {
  if (!/[^\S\n ]| [ \n]|\n |#/.test(`\n${text}\n`)) return text;
  return text
    .replace(/#[^\n]*/g, '')
    .replace(/[^\S\n]+/g, ' ')
    .replace(/^ | $/gm, '');
}

function split(line: string, delimiter: string): string[] {
  const text = delimiter === ' ' ? singleSpaced(line) : line;
  const parser = new Papa.Parser({ delimiter, newline: '\n' });
  return (parser.parse(text, 0, false) as Papa.ParseResult<string[]>).data[0] ?? [];
}

/** The names in a line of headings, which may be a comment, as in `# columns: t [s] x y`. */
export function headings(line: string, separator: string): string[] {
  const text = line.replace(/^\s*(#+|%+|\/\/)(?![,;|])(\s*[\w ]+:\s)? */, '');
  const between = COMMENT.test(line) && !text.includes(separator) ? ' ' : separator;
  const names =
    between === ' '
      ? (text.match(/"[^"]*"|[^\s,[(]+(\s*[[(][^\])]*[\])])?/g) ?? [])
      : split(text, between);
  return names.map(bare);
}

const isValue = (cell: string): boolean => isNumber(cell) || isDate(cell);
const countValues = (cells: string[]): number => cells.filter(isValue).length;
const filledWidth = (cells: string[]): number => cells.findLastIndex((c) => c.trim() !== '') + 1;

/** Works out the separator, the heading and the first row from the file's first lines. */
export function findDialect(source: string, head: string, choices: Choices): Dialect {
  const lines = head.split('\n', 2000);
  const filled = lines.flatMap((line, i) => (/[^\s,;|"]/.test(line) ? [i] : []));
  const plain = filled.filter((i) => !COMMENT.test(lines[i])).slice(0, LINES_TO_LOOK_AT);
  const spaced = plain.map((i) => split(lines[i], ' '));
  // The last line may be cut off.
  const whole =
    spaced.length > 1 && plain.at(-1) === lines.length - 1 ? spaced.slice(0, -1) : spaced;
  let tum =
    whole.length > 0 &&
    whole.every(
      (cells) =>
        cells.length === whole[0].length &&
        [0, 1, 2, 3].every((i) => parseNumber(cells[i] ?? '') !== undefined),
    );

  const stated = /^"?sep=(.)/i.exec(head)?.[1];
  const separator = tum ? ' ' : (stated ?? likeliestSeparator(plain.map((i) => lines[i])));
  const cellsAt = (i: number): string[] => split(lines[i], separator);
  const namesAt = (i: number): string[] => headings(lines[i], separator);
  const data = plain.filter((i) => countValues(cellsAt(i)) >= 3);
  const firstData = data.at(0) ?? Infinity;

  const typed = Object.values(choices.roles).map(({ column }) => column);
  const isHeading = (i: number): boolean => {
    const names = namesAt(i);
    const roles = names.map((name) => meaningOf(name).role);
    const known = names.filter((name, at) => roles[at] ?? typed.some((c) => isNamed(name, c)));
    if (known.length < 3 || countValues(names) >= 3) return false;
    if (!COMMENT.test(lines[i]) || separator !== ' ') return true;
    // A comment may be prose, and its words must not move the columns.
    const lastKnown = names.lastIndexOf(known[Math.min(known.length, 4) - 1]);
    const fits = names.length === cellsAt(data[0] ?? i).length;
    const prose = names.some((name) => /^(and|in|of|the|is|are|then|with|for)$/i.test(name));
    const flat = known.length === 3 && roles.slice(0, 3).join() === 't,x,y';
    if (tum && flat && !/^(yaw|theta|heading|angle|speed|v)/i.test(names[3] ?? '')) return false;
    return lastKnown < 4 ? known.length > lastKnown || fits : fits && !prose;
  };
  const before = filled.filter((i) => i < firstData).slice(-LINES_TO_LOOK_AT);
  const heading =
    plain.find((i) => !data.includes(i) && i <= (data[2] ?? i) && isHeading(i) && isFull(i)) ??
    before.findLast(isHeading) ??
    before.findLast((i) => (!COMMENT.test(lines[i]) || separator !== ' ') && isFull(i));
  function isFull(i: number): boolean {
    const next = data.find((row) => row > i);
    if (next === undefined || countValues(namesAt(i)) > 1) return false;
    return filledWidth(namesAt(i)) >= filledWidth(cellsAt(next));
  }

  const names = heading === undefined ? undefined : namesAt(heading);
  let start = (heading ?? -1) + 1;
  const next = filled.find((i) => i >= start);
  if (names && next !== undefined && isUnitRow(namesAt(next))) {
    namesAt(next).forEach((unit, i) => {
      if (/\w/.test(unit) && names[i]) names[i] += ` [${unit.replace(/[[\]()]/g, '')}]`;
    });
    start = next + 1;
  }
  // With no heading, a faulty first row must not pass for a title.
  if (!names) start = plain.find((i) => i === firstData || isValue(cellsAt(i)[0] ?? '')) ?? 0;

  const body = plain.filter((i) => i >= start);
  if (body.length === 0 || (!names && data.length === 0)) {
    throw new InputError(
      { source },
      filled.length === 0
        ? 'this file is empty'
        : 'no samples were found; a row needs a time and two or three coordinates',
    );
  }
  const firstRows = body.map(cellsAt);
  const line = (heading ?? start) + 1;
  let width = (firstRows.find((cells) => countValues(cells) >= 3) ?? firstRows[0]).length;
  if (names && !COMMENT.test(lines[line - 1])) {
    if (separator === ' ' || firstRows.some((cells) => cells.length >= names.length))
      width = names.length;
  } else if (names && separator !== ' ') width = Math.min(width, names.length);
  tum &&= !names || meaningOf(names[0]).role === 't';
  return { names, line, width, separator, tum, firstRows, start };
}

function likeliestSeparator(lines: string[]): string {
  const scores = SEPARATORS.map((separator) => {
    const rows = lines.filter((line) => line.includes(separator)).map((l) => split(l, separator));
    return rows.filter((cells) => countValues(cells) >= 3).length;
  });
  // A title or a faulty row may happen to split better at spaces.
  const most = Math.max(...scores);
  if (most > 0) return SEPARATORS[scores.findIndex((score) => score > most / 2)];
  return SEPARATORS.find((separator) => lines.at(-1)?.includes(separator)) ?? ',';
}

function isUnitRow(cells: string[]): boolean {
  const units = cells.filter((cell) => unitNamed(cell.replace(/[[\]()]/g, '')));
  return units.length >= 2 && countValues(cells) === 0;
}
