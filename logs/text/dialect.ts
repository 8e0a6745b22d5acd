import { parseNumber } from '../../io/spelling.js';
import { bare, parseCells, SEPARATORS } from './cells.js';
import { isDate } from './clock.js';
import type { LogFile } from './log-file.js';
import { isNamed, meaningOf } from './names.js';
import { isNumber } from './numbers.js';
import { unitNamed, type Choices } from './options.js';
import type { Table } from './table.js';

/** How a delimited file is laid out, and the index of the line where its rows begin. */
export type Dialect = Omit<Table, 'batches'> & {
  start: number;
  /** The line of a row above the heading that is laid out as a sample. */
  rowAbove?: number;
};

const SEPARATORS_AND_SPACE = [...SEPARATORS, ' '];
const LINES_TO_LOOK_AT = 40;
const FILLED = /[^\s,;|"]/;
const PROSE = /^(and|in|of|the|is|are|then|with|for|from|by)$/i;
const NOT_Z = /^(yaw|theta|heading|angle|speed|v)/i;
const COMMENT = /^\s*"?(#|%|\/\/)/;

/** Leaves one space between cells and drops comments, keeping every line. */
export function singleSpaced(text: string): string {
  return text
    .replace(/#[^\n]*/g, '')
    .replace(/[^\S\n]{2,}|[^\S\n ]/g, ' ')
    .replace(/^ | $/gm, '');
}

function split(line: string, delimiter: string): string[] {
  const text = delimiter === ' ' ? singleSpaced(line) : line;
  return parseCells(text, delimiter).rows[0] ?? [];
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

export const isValue = (cell: string): boolean => isNumber(cell) || isDate(cell);
export const countValues = (cells: string[]): number => cells.filter(isValue).length;
const filledWidth = (cells: string[]): number => cells.findLastIndex((c) => c.trim() !== '') + 1;

/** The file's first lines. Its lists hold indexes of `lines`. */
interface Head {
  lines: string[];
  separator: string;
  tum: boolean;
  cellsAt(index: number): string[];
  /** Not blank. */
  filled: number[];
  /** Neither blank nor comments. */
  plain: number[];
  /** With enough numbers to be samples. */
  data: number[];
}

/** Works out the separator, the heading and the first row from the file's first lines. */
export function findDialect(file: LogFile, text: string, choices: Choices): Dialect {
  const head = lookAt(text);
  const { lines, separator, filled, plain, data } = head;
  const heading = findHeading(head, choices);
  const names = heading?.names;
  // With no heading, a faulty first row must not pass for a title.
  let start = heading
    ? heading.index + 1
    : (plain.find((i) => i === data[0] || isValue(head.cellsAt(i)[0] ?? '')) ?? 0);
  const line = heading ? start : start + 1;

  const next = filled.find((i) => i >= start);
  const units = next === undefined ? [] : headings(lines[next], separator);
  if (names && next !== undefined && isUnitRow(units)) {
    units.forEach((unit, i) => {
      if (/\w/.test(unit) && names[i]) names[i] += ` [${unit.replace(/[[\]()]/g, '')}]`;
    });
    start = next + 1;
  }

  const firstRows = plain.filter((i) => i >= start).map((i) => head.cellsAt(i));
  if (firstRows.length === 0 || (!names && data.length === 0)) {
    throw file.error(
      filled.length === 0
        ? 'this file is empty'
        : 'no samples were found; a row needs a time and two or three coordinates',
    );
  }
  let width = (firstRows.find((cells) => countValues(cells) >= 3) ?? firstRows[0]).length;
  if (names && !COMMENT.test(lines[line - 1])) {
    if (separator === ' ' || firstRows.some((cells) => cells.length >= names.length))
      width = names.length;
  } else if (names && separator !== ' ') width = Math.min(width, names.length);
  const tum = head.tum && (!names || meaningOf(names[0]).role === 't');
  const shapeOf = (cells: string[]): string => cells.map(isValue).join();
  const above = data.find(
    (i) => i < line - 1 && shapeOf(head.cellsAt(i)) === shapeOf(firstRows[0]),
  );
  const rowAbove = above === undefined ? undefined : above + 1;
  return { names, line, width, separator, tum, firstRows, start, rowAbove };
}

function lookAt(text: string): Head {
  const lines = firstLines(text);
  const filled = lines.flatMap((line, i) => (FILLED.test(line) ? [i] : []));
  const plain = filled.filter((i) => !COMMENT.test(lines[i]));
  const plainLines = plain.map((i) => lines[i]);
  const tum = isTum(plainLines);
  const separator = tum ? ' ' : (/^"?sep=(.)/i.exec(text)?.[1] ?? likeliestSeparator(plainLines));
  const rows: string[][] = [];
  const cellsAt = (i: number): string[] => (rows[i] ??= split(lines[i], separator));
  const data = plain.filter((i) => countValues(cellsAt(i)) >= 3);
  return { lines, separator, tum, cellsAt, filled, plain, data };
}

/** Rows of four numbers or more, with no heading but in a comment. */
function isTum(lines: string[]): boolean {
  const rows = lines.map((line) => split(line, ' '));
  const fits = (cells: string[]): boolean =>
    cells.length === rows[0].length &&
    [0, 1, 2, 3].every((i) => parseNumber(cells[i] ?? '') !== undefined);
  if (parseNumber(rows[0]?.[0] ?? '') === undefined || lines.some(hasSpacedThousands)) return false;
  // Faulty rows are reported later. Among tabs, though, they may be empty cells or spaced names.
  if (lines.some((line) => line.includes('\t')))
    return fits(rows[0]) && rows.slice(0, -1).every(fits);
  return rows.filter(fits).length >= rows.length / 2;
}

/** Spaces between thousands make a row of any table look like TUM. */
function hasSpacedThousands(line: string): boolean {
  return SEPARATORS.some((between) => {
    const values = line.includes(between) ? split(line, between).filter(isNumber) : [];
    return values.length >= 3 && values.some((cell) => /\d\s\d/.test(cell));
  });
}

/** A line with names that we know, or else the last line above the rows that is as wide as they. */
function findHeading(head: Head, choices: Choices): { index: number; names: string[] } | undefined {
  const { lines, separator, filled, plain, data } = head;
  const typed = Object.values(choices.roles).map(({ column }) => column);
  const isTyped = (name: string): boolean => typed.some((column) => isNamed(name, column));
  const isKnown = (name: string): boolean => meaningOf(name).role !== undefined || isTyped(name);
  const namesAt = (i: number): string[] => headings(lines[i], separator);
  const isWide = (i: number): boolean => {
    const next = data.find((row) => row > i);
    if (next === undefined || countValues(namesAt(i)) > 1) return false;
    return filledWidth(namesAt(i)) >= filledWidth(head.cellsAt(next));
  };
  const isFreeText = (i: number): boolean =>
    COMMENT.test(lines[i]) && (separator === ' ' || !lines[i].includes(separator));

  /** A comment may be prose, and its words must not move the columns. */
  const namesInComment = (words: string[]): string[] | undefined => {
    const roles = words.map((word) => meaningOf(word).role);
    if (!roles.includes('t') && !words.some(isTyped)) return undefined;
    const isProse = words.some((word) => PROSE.test(word));
    const leading = words.slice(0, [...words.map(isKnown), false].indexOf(false));
    const mayHideZ =
      head.tum && roles.slice(0, 4).join() === 't,x,y,' && !NOT_Z.test(words[3] ?? '');
    if (mayHideZ && !roles.includes('z')) return undefined;
    if (leading.length >= 3) return isProse ? leading : words;
    return !isProse && words.length === head.cellsAt(data[0] ?? 0).length ? words : undefined;
  };
  const knownNames = (i: number): string[] | undefined => {
    const names = namesAt(i);
    if (names.filter(isKnown).length < 3 || countValues(names) >= 3) return undefined;
    return isFreeText(i) ? namesInComment(names) : names;
  };

  const above = filled.filter((i) => i < (data[0] ?? Infinity)).slice(-LINES_TO_LOOK_AT);
  // A title may have numbers enough to look like a row.
  const early = plain.filter((i) => !data.includes(i) && i <= (data[2] ?? i));
  const index =
    early.find((i) => knownNames(i) && isWide(i)) ??
    above.findLast(knownNames) ??
    above.findLast((i) => !isFreeText(i) && isWide(i));
  return index === undefined ? undefined : { index, names: knownNames(index) ?? namesAt(index) };
}

/** Up to the last of the first lines that are neither blank nor comments. */
function firstLines(head: string): string[] {
  const lines: string[] = [];
  for (let [at, plain] = [0, 0]; at <= head.length && plain <= LINES_TO_LOOK_AT;) {
    const end = head.indexOf('\n', at);
    const line = head.slice(at, end < 0 ? undefined : end);
    if (FILLED.test(line) && !COMMENT.test(line)) plain++;
    lines.push(line);
    at += line.length + 1;
  }
  return lines;
}

function likeliestSeparator(lines: string[]): string {
  const scores = SEPARATORS_AND_SPACE.map((separator) => {
    const rows = lines
      .slice(-12)
      .filter((line) => line.includes(separator))
      .map((l) => split(l, separator));
    return rows.filter((cells) => countValues(cells) >= 3).length;
  });
  // A title or a faulty row may happen to split better at spaces.
  const most = Math.max(...scores);
  if (most > 0) return SEPARATORS_AND_SPACE[scores.findIndex((score) => score > most / 2)];
  return SEPARATORS_AND_SPACE.find((separator) => lines.at(-1)?.includes(separator)) ?? ',';
}

function isUnitRow(cells: string[]): boolean {
  const units = cells.filter((cell) => cell === '-' || unitNamed(cell.replace(/[[\]()]/g, '')));
  return units.length >= 2 && countValues(cells) === 0;
}
