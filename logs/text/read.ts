import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { setImmediate } from 'node:timers/promises';
import { InputError, quoted } from '../../io/input-error.js';
import { MAX_LINE_BYTES, readBlocks, type Block } from './blocks.js';
import type { Rate } from './clock.js';
import { findColumns, type Mover } from './columns.js';
import { readDelimited } from './delimited.js';
import { countValues, isValue } from './dialect.js';
import { ExcuseFinder } from './excuses.js';
import { refuseHiddenPlayers, spareLabels, warnOfPlayerChange } from './hidden-players.js';
import { isJson, readJsonLines } from './json-lines.js';
import { trimLastRow } from './last-row.js';
import { findLayout, rateOf, type Layout } from './layout.js';
import { LogFile } from './log-file.js';
import { meaningOf } from './names.js';
import {
  checkLengthUnit,
  LENGTH_UNITS,
  nameOf,
  parseColumns,
  TIME_UNITS,
  type Choices,
  type ReadOptions,
} from './options.js';
import type { RowBatch, Table } from './table.js';
import { Tracks, type OpenTrack } from './tracks.js';
import { vectorSplitter } from './vectors.js';

export {
  checkColumns,
  checkLengthUnit,
  LENGTH_UNITS,
  TIME_UNITS,
  type ReadOptions,
} from './options.js';
export { MAX_METRES, MAX_TRACK_SECONDS } from './faults.js';
export type { TrackSink } from './tracks.js';

/** What a walk through a folder picks up. A file's format is told from its content. */
export const TEXT_EXTENSIONS = ['.csv', '.tsv', '.txt', '.tum', '.jsonl', '.ndjson'];

const JSON_ARRAY_OF_POSITIONS = /^\s*\[\s*\{[^]*"(x|pos|position)"\s*:/i;

export interface Reading {
  /** What was taken for what. */
  assumptions: string[];
  /** Each begins with the file, and the line if it has one. */
  warnings: string[];
  /** Those of the warnings that tell of rows which may be movement, and were left out. */
  unread: string[];
  /** The metres that all tracks together span along x, y and z. */
  extent: [x: number, y: number, z: number];
}

/** Streams a movement file into one sink for each track. `open` is called at a track's first row. */
export async function readTracks(
  path: string,
  options: ReadOptions,
  open: OpenTrack,
): Promise<Reading> {
  const choices = checkOptions(options);
  const file = new LogFile(path, options);
  const blocks = readBlocks(path, options.encoding);
  try {
    return await readTable(file, openTable(file, headOf(blocks), blocks, choices), choices, open);
  } finally {
    blocks.return();
  }
}

/** Whether a file begins as movement does. `readTracks` may still find fault with it. */
export function holdsMovement(path: string, options: ReadOptions): boolean {
  const choices = checkOptions(options);
  const file = new LogFile(path, options);
  const blocks = readBlocks(path, options.encoding);
  try {
    const head = headOf(blocks);
    if (JSON_ARRAY_OF_POSITIONS.test(head.text.slice(0, 4096))) return true;
    const table = openTable(file, head, blocks, choices);
    // A JSON log may be mostly events. Other text that is mostly words only mentions movement.
    const samples = table.firstRows.filter((row) => countValues(row) >= 3).length;
    if (samples < 2 || (table.separator !== '' && samples <= table.firstRows.length / 2))
      return false;
    if (table.names?.some((name) => /^(x|degrees)$/.test(meaningOf(name).role ?? ''))) return true;
    const { t, movers } = findColumns(file, table, choices);
    return isValue(table.firstRows[0][(t ?? movers[0].x).index] ?? '');
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  } finally {
    blocks.return();
  }
}

function checkOptions(options: ReadOptions): Choices {
  const { columns, timeUnit, lengthUnit, tickRate, encoding, excuse = [] } = options;
  if (timeUnit !== undefined && !TIME_UNITS.includes(timeUnit)) {
    const problem = `${quoted(timeUnit)} is not one of ${TIME_UNITS.join(', ')}`;
    throw new InputError({ source: nameOf(options, 'timeUnit') }, problem);
  }
  const misfit = lengthUnit !== undefined && checkLengthUnit(lengthUnit);
  if (misfit) throw new InputError({ source: nameOf(options, 'lengthUnit') }, misfit);
  if (!Array.isArray(excuse) || !excuse.every((name) => typeof name === 'string'))
    throw new InputError({ source: nameOf(options, 'excuse') }, 'give a list of columns');
  if (tickRate !== undefined && !(tickRate > 0 && tickRate < Infinity))
    throw new InputError({ source: nameOf(options, 'tickRate') }, 'give a number above 0');
  if (encoding !== undefined && (normalizeEncoding(encoding) ?? 'replacement') === 'replacement') {
    const problem = `${quoted(encoding)} is not an encoding that is read, such as windows-1252 or utf-16le`;
    throw new InputError({ source: nameOf(options, 'encoding') }, problem);
  }
  const choices = columns === undefined ? { roles: {} } : parseColumns(columns);
  if (typeof choices !== 'string') return choices;
  throw new InputError({ source: nameOf(options, 'columns') }, choices);
}

function headOf(blocks: Generator<Block, void>): Block {
  let head = blocks.next().value ?? { text: '', last: true };
  // A long preamble of comments must not hide the first rows.
  while (
    !head.last &&
    head.text.length < MAX_LINE_BYTES &&
    !/(^[^#\n][^\n]*\n+){3}/m.test(head.text)
  ) {
    const { text, last } = blocks.next().value ?? { text: '', last: true };
    head = { text: head.text + text, last };
  }
  return head;
}

function openTable(file: LogFile, head: Block, blocks: Iterable<Block>, choices: Choices): Table {
  const all = (function* () {
    yield head;
    yield* blocks;
  })();
  if (isJson(head.text)) return readJsonLines(file, head.text, all, choices);
  const split = vectorSplitter(head.text);
  if (!split) return readDelimited(file, head.text, all, choices);
  const wider = (function* () {
    for (const { text, last } of all) yield { text: split(text), last };
  })();
  return readDelimited(file, split(head.text), wider, choices);
}

async function readTable(
  file: LogFile,
  table: Table,
  choices: Choices,
  open: OpenTrack,
): Promise<Reading> {
  const { layout, first } = findLayout(file, table, choices);
  if (first.last) trimLastRow(file, layout, first);
  const labels = choices.roles.id ? [] : spareLabels(layout);
  if (labels.length > 0) refuseHiddenPlayers(file, layout, labels, first);
  const rate = rateOf(file, layout, first);
  const finder = new ExcuseFinder(file, layout, first);
  const parts = { file, layout, perSecond: rate.perSecond, open, finder };
  const all = layout.movers.map((mover) => new Tracks(parts, mover));
  const [tracks] = all;

  let usualStep = Infinity;
  let batch: RowBatch | void = first;
  for (let count = 1; batch && !file.options.signal?.aborted; count++) {
    const { travel } = tracks;
    for (const one of all) one.add(batch);
    // A player who joins later makes the steps longer, and only then are the rows looked at again.
    const step = (tracks.travel - travel) / batch.rows.length;
    if (labels.length > 0 && step > 1.5 * usualStep)
      refuseHiddenPlayers(file, layout, labels, batch);
    usualStep = step;
    for (const one of all) one.refuseManyRepeats();
    // Lets a signal, or the caller's other work, get in.
    if (count % 16 === 0) await setImmediate();
    batch = table.batches.next().value;
    if (batch?.last) trimLastRow(file, layout, batch, tracks);
  }
  if (file.tracks === 0 && !file.options.signal?.aborted)
    throw file.error('this file has no whole row of samples');
  for (const one of all) one.warn();
  const jump = tracks.longestJump;
  if (jump && !layout.id && jump.length > 10 * ((tracks.travel - jump.length) / tracks.rows))
    warnOfPlayerChange(file, layout, labels, jump);
  for (const { index, label } of layout.movers.flatMap(({ excuses }) => excuses))
    if (!all.some(({ excusing }) => excusing.has(index)))
      file.warn(`${label} changes in no track, and so excuses nothing`);
  finder.suggest(file.tracks);
  const along = (axis: number): number =>
    Math.max(...all.map(({ most }) => most[axis])) -
    Math.min(...all.map(({ least }) => least[axis]));
  return {
    assumptions: describe(layout, rate),
    warnings: file.warnings,
    unread: file.unread,
    extent: [along(0), along(1), along(2)],
  };
}

function describe({ t, id, movers }: Layout, rate: Rate): string[] {
  const each = movers.length > 1 && `a track for each of ${movers.length} movers in a row`;
  const who = [id && `players from ${id.label}`, each].filter(Boolean).join(', and ');
  return [
    `time from ${t?.label ?? "the count of a track's rows"} ${rate.description}; ${who || 'one track'}`,
    `${describePosition(movers[0])}${each ? ', and likewise for the others' : ''}`,
  ];
}

function describePosition({ x, y, z }: Mover): string {
  const axes = Object.entries({ x, y, z }).flatMap(([name, axis]) =>
    axis ? { name, ...axis } : [],
  );
  const inUnit = (unit = ''): string =>
    LENGTH_UNITS.includes(unit)
      ? ` in ${unit === 'in' ? 'inches' : unit}`
      : ` in units of ${unit} m`;
  const oneUnit = axes.every(({ unit }) => unit === x.unit);
  const labels = axes.map(({ label, unit }) => (oneUnit ? label : label + inUnit(unit)));
  const position = `${axes.map(({ name }) => name).join(', ')} from ${labels.join(', ')}`;
  return `${position}${oneUnit ? inUnit(x.unit) : ''}${axes.length < 3 ? ' (2D)' : ''}`;
}
