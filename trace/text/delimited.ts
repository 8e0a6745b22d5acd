import Papa from 'papaparse';
import { InputError } from '../input.js';
import { MAX_LINE_BYTES, type Block } from './blocks.js';
import { findDialect, headings, singleSpaced, type Dialect } from './dialect.js';
import { meaningOf } from './names.js';
import { isNumber } from './numbers.js';
import type { Choices } from './options.js';
import type { Batch, Table } from './table.js';

/** CSV, TSV and space-separated text. `head` is the text of the first of `blocks`. */
export function readDelimited(
  source: string,
  head: string,
  blocks: Iterable<Block>,
  choices: Choices,
): Table {
  const dialect = findDialect(source, head, choices);
  return { ...dialect, batches: batches(source, blocks, dialect) };
}

function* batches(source: string, blocks: Iterable<Block>, dialect: Dialect): Generator<Batch> {
  const { separator, start, width } = dialect;
  // The fast mode, which splits strings, is the slower one.
  const parser = new Papa.Parser({ delimiter: separator, newline: '\n', fastMode: false });
  const firstName = dialect.names?.[0];
  let line = start + 1;
  let unfinished: string | undefined;

  for (const block of blocks) {
    let text = unfinished === undefined ? withoutLines(block.text, start) : unfinished + block.text;
    if (text.includes('#')) refuseNewOrder(source, text, line, dialect);
    if (separator === ' ') text = singleSpaced(text);
    const { data, errors, meta } = parser.parse(text, 0, !block.last) as Papa.ParseResult<string[]>;
    unfinished = text.slice(meta.cursor);
    const hasQuotes = text.includes('"');
    const unended = block.last && !/\n[ \t]*$|#[^\n]*$/.test(block.text.slice(-200));
    const misquoted = errors.find(({ code }) => code === 'InvalidQuotes' || block.last)?.row;

    const batch: Batch = { rows: [], lines: [], last: block.last, open: false };
    for (let i = 0; i < data.length; i++) {
      const cells = data[i];
      const lineEnds = hasQuotes ? countLineEnds(cells) : 0;
      const open = unended && i === data.length - 1;
      if (i === misquoted && (lineEnds > 0 || !open))
        throw new InputError({ source, line }, UNCLOSED);
      // Nearly every row begins with a letter, a digit or a minus, and needs no closer look.
      const code = cells[0].charCodeAt(0);
      const usual = cells.length === width && code >= 45 && code < 128 && cells[0] !== firstName;
      if (usual || !isFiller(cells, dialect)) {
        batch.rows.push(usual ? cells : withoutEmptyTail(cells, width));
        batch.lines.push(line);
        batch.open = open;
      }
      line += 1 + lineEnds;
    }
    if (unfinished.length > MAX_LINE_BYTES) throw new InputError({ source, line }, UNCLOSED);
    yield batch;
  }
}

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

/** A blank row, a comment, or the heading again. */
function isFiller(cells: string[], { names, width }: Dialect): boolean {
  const first = cells[0].trim();
  if (first === '' && cells.every((cell) => /^[\s\p{Cc}]*$/u.test(cell))) return true;
  if (/^(#|%|\/\/)/.test(first)) {
    // A player may be called #7, and a spreadsheet writes its errors as #N/A.
    const isPlayer = /^\S\S/.test(first) && meaningOf(names?.[0] ?? '').role === 'id';
    const isFault = /^#(N\/A|[A-Z/0]+[!?]|#{3,})$/.test(first);
    return !((isPlayer || isFault) && cells.length === width && cells.some(isNumber));
  }
  return names?.every((name, i) => name.toLowerCase() === cells[i]?.trim().toLowerCase()) ?? false;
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
