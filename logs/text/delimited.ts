import { InputError } from '../../io/input-error.js';
import { MAX_LINE_BYTES, type Block } from './blocks.js';
import { GridParser, parseAny } from './cells.js';
import {
  countValues,
  findDialect,
  headings,
  isValue,
  singleSpaced,
  type Dialect,
} from './dialect.js';
import { meaningOf } from './names.js';
import { isNumber } from './numbers.js';
import { warnUnread, type Choices, type Job } from './options.js';
import type { Batch, Table } from './table.js';

/** CSV, TSV and space-separated text. `head` is the text of the first of `blocks`. */
export function readDelimited(
  job: Job,
  head: string,
  blocks: Iterable<Block>,
  choices: Choices,
): Table {
  const { source } = job;
  const dialect = findDialect(source, head, choices);
  if (dialect.rowAbove !== undefined)
    warnUnread(
      job,
      'this row is above the heading, and was left out; move it below',
      dialect.rowAbove,
    );
  return { ...dialect, batches: batches(source, blocks, dialect) };
}

function* batches(source: string, blocks: Iterable<Block>, dialect: Dialect): Generator<Batch> {
  const { separator, start, width } = dialect;
  const grid = new GridParser(separator, width);
  const spaced = separator === ' ';
  let line = start + 1;
  let unfinished: string | undefined;

  for (const block of blocks) {
    const { last } = block;
    let text = unfinished === undefined ? withoutLines(block.text, start) : unfinished + block.text;
    const hasComments = text.includes('#');
    if (hasComments) refuseNewOrder(source, text, line, dialect);
    if (hasComments && spaced) refuseHashedName(source, text, line, dialect);
    let cells = spaced && (hasComments || text.includes('\t')) ? undefined : grid.parse(text);
    if (!cells && spaced) cells = grid.parse((text = singleSpaced(text)));

    if (cells && !cells.rows.some((row) => mayBeFiller(row, dialect))) {
      const lines = new Array<number>(cells.rows.length);
      for (let i = 0; i < lines.length; i++) lines[i] = line + i;
      line += lines.length;
      unfinished = '';
      yield { rows: cells.rows, lines, last, open: false };
      continue;
    }

    const { rows, rest, misquoted } = cells ?? parseAny(text, separator, last);
    const hasQuotes = text.includes('"');
    const lastLine = block.text.slice(block.text.lastIndexOf('\n') + 1);
    const lastCellEnds = spaced && /#|\s$/.test(lastLine);
    const batch: Batch = { rows: [], lines: [], last, open: false };
    for (const [i, row] of rows.entries()) {
      const lineEnds = hasQuotes ? countLineEnds(row) : 0;
      const open = last && i === rows.length - 1 && (row.length < width || !lastCellEnds);
      if (i === misquoted && (lineEnds > 0 || !open))
        throw new InputError({ source, line }, UNCLOSED);
      if (!((row.length !== width || mayBeFiller(row, dialect)) && isFiller(row, dialect))) {
        // A quote left open at the very end shows that its cell was cut.
        batch.rows.push(i === misquoted ? row.slice(0, -1) : withoutEmptyTail(row, width));
        batch.lines.push(line);
        batch.open = open;
      }
      line += 1 + lineEnds;
    }
    if (rest.length > MAX_LINE_BYTES) throw new InputError({ source, line }, UNCLOSED);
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

function countLineEnds(cells: string[]): number {
  let count = 0;
  for (const cell of cells) if (cell.includes('\n')) count += cell.split('\n').length - 1;
  return count;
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

/** Between spaces `#` always starts a comment, which would hide all of a player called #7. */
function refuseHashedName(source: string, text: string, line: number, dialect: Dialect): void {
  for (const { 0: comment, index } of text.matchAll(/^[ \t]*#\S.*/gm)) {
    if (!isNamedRow(comment.trim().split(/\s+/), dialect)) continue;
    throw new InputError(
      { source, line: line + countLineEnds([text.slice(0, index)]) },
      'this may be a comment, or a row whose name begins with #; delete it, or put commas between the cells',
    );
  }
}

/** Joined files may each have a heading in a comment, which must not be passed over if it differs. */
function refuseNewOrder(source: string, text: string, line: number, dialect: Dialect): void {
  const roles = (names: string[]): string =>
    names
      .map((name, i) => ({ i, ...meaningOf(name) }))
      .flatMap(({ i, role, unit }) => (/^[txyz]$/.test(role ?? '') ? `${i}${role}${unit}` : []))
      .join();
  if (!dialect.names) return;
  for (const { 0: comment, index } of text.matchAll(/^#[^\n\d]*$/gm)) {
    const names = headings(comment, dialect.separator);
    const now = names.length === dialect.names.length ? roles(names) : '';
    if (now.split(',').length >= 3 && now !== roles(dialect.names)) {
      throw new InputError(
        { source, line: line + countLineEnds([text.slice(0, index)]) },
        `this heading differs from the one on line ${dialect.line}; put each layout in a file of its own`,
      );
    }
  }
}
