import { MAX_LINE_BYTES, type Block } from './blocks.js';
import { countLines, parseCells } from './cells.js';
import { countValues, findDialect, headings, isValue, singleSpaced } from './dialect.js';
import type { Dialect } from './dialect.js';
import type { LogFile } from './log-file.js';
import { meaningOf } from './names.js';
import { isNumber } from './numbers.js';
import type { Choices } from './options.js';
import type { RowBatch, Table } from './table.js';

/** CSV, TSV and space-separated text. `head` is the text of the first of `blocks`. */
export function readDelimited(
  file: LogFile,
  head: string,
  blocks: Iterable<Block>,
  choices: Choices,
): Table {
  const dialect = findDialect(file, head, choices);
  if (dialect.rowAbove !== undefined)
    file.warnUnread(
      'this row is above the heading, and was left out; move it below',
      dialect.rowAbove,
    );
  return { ...dialect, batches: batches(file, blocks, dialect) };
}

function* batches(file: LogFile, blocks: Iterable<Block>, dialect: Dialect): Generator<RowBatch> {
  const { separator, start, width } = dialect;
  const spaced = separator === ' ';
  let line = start + 1;
  let unfinished: string | undefined;

  for (const { text: block, last } of blocks) {
    const text = unfinished === undefined ? withoutLines(block, start) : unfinished + block;
    if (text.includes('#')) checkComments(file, text, line, dialect);
    const cells = parseCells(spaced ? singleSpaced(text) : text, separator, line, last);
    const { rows, lines, rest, misquoted } = cells;
    const lastCellEnds = spaced && /#|\s$/.test(text.slice(text.lastIndexOf('\n') + 1));
    const batch: RowBatch = { rows: [], lines: [], last, open: false };
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      const open = last && i === rows.length - 1 && (row.length < width || !lastCellEnds);
      if (i === misquoted && (lines[i + 1] > lines[i] + 1 || !open))
        throw file.error(UNCLOSED, lines[i]);
      if ((row.length !== width || mayBeFiller(row, dialect)) && isFiller(row, dialect)) continue;
      // A quote left open at the very end shows that its cell was cut.
      batch.rows.push(i === misquoted ? row.slice(0, -1) : withoutEmptyTail(row, width));
      batch.lines.push(lines[i]);
      batch.open = open;
    }
    line = lines[rows.length];
    if (rest.length > MAX_LINE_BYTES) throw file.error(UNCLOSED, line);
    unfinished = rest;
    yield batch;
  }
}

const [MINUS, ZERO] = [45, 48];
const UNCLOSED = 'a quote in this row is not closed; inside a quoted cell, write a quote twice';

function withoutLines(text: string, count: number): string {
  let at = 0;
  for (let i = 0; i < count; i++) at = text.indexOf('\n', at) + 1;
  return text.slice(at);
}

function withoutEmptyTail(cells: string[], width: number): string[] {
  while (cells.length > width && cells[cells.length - 1].trim() === '') cells.pop();
  return cells;
}

/** Nearly every row begins with a letter, a digit or a minus, and needs no closer look. */
function mayBeFiller(cells: string[], { names }: Dialect): boolean {
  const code = cells[0].charCodeAt(0);
  const usual = code === MINUS || (code >= ZERO && code < 128);
  return !usual || (cells[0].length === names?.[0].length && cells[0] === names[0]);
}

/** A blank row, a comment, or the heading again. */
function isFiller(cells: string[], dialect: Dialect): boolean {
  const { names, width } = dialect;
  const first = cells[0].trim();
  if (first === '' && cells.every((cell) => /^[\s\p{Cc}]*$/u.test(cell))) return true;
  if (/^(#|%|\/\/)/.test(first)) {
    if (isNamedRow(cells, dialect)) return false;
    // A player may be called #7, and a spreadsheet writes its errors as #N/A.
    const isPlayer = /^\S\S/.test(first) && meaningOf(names?.[0] ?? '').role === 'id';
    const isFault = /^#(N\/A|[A-Z/0]+[!?]|#{3,})$/.test(first);
    return !((isPlayer || isFault) && cells.length === width && cells.some(isNumber));
  }
  return names?.every((name, i) => name.toLowerCase() === cells[i]?.trim().toLowerCase()) ?? false;
}

/** Where rows begin with a name, a name may begin as a comment does. */
function isNamedRow(cells: string[], { names, width, firstRows }: Dialect): boolean {
  if (cells.length !== width || countValues(cells.slice(1)) < 3) return false;
  return meaningOf(names?.[0] ?? '').role === 'id' || !isValue(firstRows[0][0]);
}

/** Refuses a comment that may be a row, or the heading of other columns, as in joined files. */
function checkComments(file: LogFile, text: string, line: number, dialect: Dialect): void {
  const { names, separator } = dialect;
  for (const { 0: comment, index } of text.matchAll(/^[ \t]*#.*/gm)) {
    const refusal = (problem: string): Error =>
      file.error(problem, line + countLines(text.slice(0, index)) - 1);
    // Between spaces `#` always starts a comment, which would hide all of a player called #7.
    const words = comment.trim().split(/\s+/);
    if (separator === ' ' && words[0] !== '#' && isNamedRow(words, dialect))
      throw refusal(
        'this may be a comment, or a row whose name begins with #; delete it, or put commas between the cells',
      );
    if (!names || /\d/.test(comment)) continue;
    const others = headings(comment, separator);
    const roles = others.length === names.length ? rolesOf(others) : [];
    if (roles.length >= 3 && roles.join() !== rolesOf(names).join())
      throw refusal(
        `this heading differs from the one on line ${dialect.line}; put each layout in a file of its own`,
      );
  }
}

function rolesOf(names: string[]): string[] {
  return names
    .map(meaningOf)
    .flatMap(({ role = '', unit }, i) => (/^[txyz]$/.test(role) ? `${i}${role}${unit}` : []));
}
