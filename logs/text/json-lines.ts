import { InputError, quoted } from '../../io/input-error.js';
import type { Block } from './blocks.js';
import { cellAt, collectPaths, MAX_KEYS, parseRecord, valueAt } from './json-record.js';
import { CUT_OFF, NO_PLAYER, type LogFile } from './log-file.js';
import { isNamed, meaningOf, type Meaning } from './names.js';
import type { Choices, Role } from './options.js';
import { holdsMovers, snapshotSplitter, type Split } from './snapshots.js';
import type { RowBatch, Table } from './table.js';

const RECORDS_TO_LOOK_AT = 200;
const LAYOUT = 'JSON Lines has one object on each line, with no commas between them';

/** A server may print this many lines of its own before its first record. */
const BANNER_LINES = 40;

export function isJson(head: string): boolean {
  const begins = /^(\s*(#|\/\/).*\n)*\s*(\{\s*["}]|\[\s*[[{\d])/.test(head.slice(0, 4096));
  return begins || bannerOf(head) > 0;
}

/** How many lines of other text come before two records in a row. */
function bannerOf(head: string): number {
  const lines = head.split('\n', BANNER_LINES + 2);
  const first = lines.findIndex((line) => /\{\s*"|^\s*(\{|\[\s*$)/.test(line));
  return first > 0 && parseRecord(lines[first]) && parseRecord(lines[first + 1] ?? '') ? first : 0;
}

/** One object a line. Nested keys become columns such as `pos.x`. */
export function readJsonLines(
  file: LogFile,
  head: string,
  blocks: Iterable<Block>,
  choices: Choices,
): Table {
  const lines = head.split('\n', RECORDS_TO_LOOK_AT);
  const parsed = lines.map(parseRecord).filter((record) => record !== undefined);
  const snapshots = snapshotSplitter(file, parsed, choices.roles.id !== undefined);
  const split = snapshots ?? ((record: object) => [record]);
  const records = parsed.flatMap((record) => split(record));
  const paths = new Map<string, string[]>();
  for (const record of records) collectPaths(record, [], '', paths);
  // A writer may leave out a key such as `teleported` until it is true.
  for (const name of file.options.excuse ?? [])
    if (!/^\d+$/.test(name) && ![...paths.keys()].some((key) => isNamed(key, name)))
      paths.set(name, name.split('.'));
  const banner = bannerOf(head);
  const line = lines.findIndex((text, i) => i >= banner && !isFiller(text)) + 1;
  if (!parseRecord(lines[line - 1])) throw notAnObject(file, lines[line - 1], line);
  const [names, routes] = [[...paths.keys()], [...paths.values()]];
  const hasSeveral = snapshots !== undefined || columnsFor('x', names, choices).length > 1;
  const seen = parsed.flatMap((record) =>
    Object.entries(record).filter(([, value]) => isFilled(value)),
  );
  const firstKeys = hasSeveral ? new Set(seen.map(([key]) => key)) : undefined;
  return {
    names,
    line,
    width: names.length,
    separator: '',
    tum: false,
    firstRows: records.map((record) => routes.map((path) => cellAt(record, path))),
    batches: batches(file, blocks, { names, paths: routes, banner, split, firstKeys }, choices),
  };
}

interface Shape {
  /** Of each column. */
  names: string[];
  paths: string[][];
  banner: number;
  split: Split;
  /** Where a record holds several movers: the keys that the first records fill. A mover may come later. */
  firstKeys?: Set<string>;
}

function* batches(
  file: LogFile,
  blocks: Iterable<Block>,
  { names, paths, banner, split, firstKeys }: Shape,
  choices: Choices,
): Generator<RowBatch> {
  const axes = (['x', 'y', 'z'] as const).flatMap((axis) => columnsFor(axis, names, choices));
  const players = columnsFor('id', names, choices);
  const mayGainPlayer = players.length === 0 && !choices.roles.id;
  const meaning = cachedMeanings();
  const late = unseenAxes(names, paths);
  const others = { count: 0, line: 0 };
  const strange = { count: 0, line: 0, name: '' };
  let line = 0;
  for (const { text, last } of blocks) {
    const batch: RowBatch = { rows: [], lines: [], last, open: false };
    const lines = text.split('\n');
    if (lines.at(-1) === '') lines.pop();
    for (const [i, json] of lines.entries()) {
      if (++line <= banner) continue;
      const parsed = parseRecord(json);
      const newcomer =
        firstKeys &&
        Object.entries(parsed ?? {}).find(
          ([key, value]) => !firstKeys.has(key) && isFilled(value) && holdsMovers(key, value),
        );
      if (newcomer && strange.count++ === 0) Object.assign(strange, { line, name: newcomer[0] });
      for (const record of parsed ? split(parsed, line) : []) {
        const cells = paths.map((path) => cellAt(record, path));
        if (axes.length > 0 && axes.every((axis) => cells[axis] === '')) {
          const keys = new Map<string, string[]>();
          collectPaths(record, [], '', keys);
          const name = [...keys.keys()].find(
            (key) => meaning(key).role === 'x' && !names.includes(key),
          );
          if (name === undefined) {
            if (others.count++ === 0) others.line = line;
          } else if (!newcomer && strange.count++ === 0) Object.assign(strange, { line, name });
          continue;
        }
        const extra = late.find((path) => cellAt(record, path) !== '');
        if (extra) {
          throw file.error(
            `"${extra.join('.')}" is missing from the first records; give every record all its coordinates, even those that are 0`,
            line,
          );
        }
        for (const player of players)
          if (!isName(valueAt(record, paths[player]))) cells[player] = '';
        if (mayGainPlayer) refuseUnseenPlayer(file, record, line, meaning);
        batch.rows.push(cells);
        batch.lines.push(line);
      }
      if (parsed || isFiller(json)) continue;
      if (last && i === lines.length - 1 && !/NaN|Infinity|},$/.test(json) && !text.endsWith('\n'))
        file.warnUnread(CUT_OFF, line);
      else throw notAnObject(file, json, line);
    }
    if (last && others.count > 0)
      file.warn(
        `records with no position were left out: ${others.count}, from here on`,
        others.line,
      );
    if (last && strange.count > 0) {
      const problem = `records with a position under ${quoted(strange.name)}, which the first records lack, were left out: ${strange.count}, from here on; put each layout in a file of its own`;
      file.warnUnread(problem, strange.line);
    }
    yield batch;
  }
}

/** The columns that may be taken for a role, by their names or by the user's choice. */
function columnsFor(role: Role, names: string[], { roles }: Choices): number[] {
  const chosen = roles[role]?.column;
  return names.flatMap((name, i) => {
    if (chosen === undefined) return meaningOf(name).role === role ? i : [];
    return name === chosen || isNamed(name, chosen) || Number(chosen) === i + 1 ? i : [];
  });
}

/** `meaningOf` is too slow to call for every key of every record. */
function cachedMeanings(): (name: string) => Meaning {
  const known = new Map<string, Meaning>();
  return (name) => {
    if (known.size > MAX_KEYS) known.clear();
    if (!known.has(name)) known.set(name, meaningOf(name));
    return known.get(name)!;
  };
}

function isFilled(value: unknown): boolean {
  return value !== null && (typeof value !== 'object' || Object.keys(value).length > 0);
}

function isName(value: unknown): boolean {
  return typeof value === 'string' || typeof value === 'number';
}

/** A player's key that is null or missing in all the first records has no column. */
function refuseUnseenPlayer(
  file: LogFile,
  record: object,
  line: number,
  meaning: (name: string) => Meaning,
): void {
  for (const key in record) {
    const { role, rank } = meaning(key);
    // A bare `id` or `name` may be anything's, and an object may hold the position.
    if (role !== 'id' || rank > 1) continue;
    const value = valueAt(record, [key]);
    if (value !== null && !isName(value)) continue;
    const problem =
      value === null ? NO_PLAYER : 'is missing from the first records; every row needs its player';
    throw file.error(
      `${quoted(key)} ${problem}, or give ${file.withColumn('id', 'none')} for one track`,
      line,
    );
  }
}

/** Where a third coordinate would be. Some writers leave out a key for as long as it is 0. */
function unseenAxes(names: string[], paths: string[][]): string[][] {
  const roles = names.map((name) => meaningOf(name).role);
  const path = paths[roles.indexOf('x')] ?? [];
  const key = path.at(-1) ?? '';
  return (['y', 'z'] as const)
    .filter((axis) => !roles.includes(axis))
    .map((axis) => key.replace(/x(?=[^x]*$)/i, (x) => (x === 'x' ? axis : axis.toUpperCase())))
    .flatMap((other) => (other === key ? [] : [path.with(-1, other)]));
}

function isFiller(line: string): boolean {
  return /^\s*($|#|\/\/)/.test(line);
}

function notAnObject(file: LogFile, text: string, line: number): InputError {
  const word = /[:,[]\s*(NaN|-?Infinity)\b/.exec(text)?.[1];
  const what = /^\s*\[/.test(text) ? 'this begins a JSON array' : 'this is not a JSON object';
  const problem = word ? `${word} is not a number in JSON` : `${what}; ${LAYOUT}`;
  return file.error(problem, line);
}
