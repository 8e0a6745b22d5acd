import { InputError } from '../input.js';
import type { Block } from './blocks.js';
import { meaningOf } from './names.js';
import { warn, type Job } from './options.js';
import type { Batch, Table } from './table.js';

const MAX_DEPTH = 6;
const MAX_KEYS = 500;
const RECORDS_TO_LOOK_AT = 200;
const LAYOUT = 'JSON Lines has one object on each line, with no commas between them';
/** Nanosecond stamps and 64-bit ids, which `JSON.parse` would round. */
const LONG_INTEGER = /(?<!\\)("\s*:\s*)(\d{16,})(?=\s*[,}])/g;

export function isJson(head: string): boolean {
  return /^(\s*(#|\/\/).*\n)*\s*(\{\s*["}]|\[\s*[[{\d])/.test(head.slice(0, 4096));
}

/** One object a line. Nested keys become columns such as `pos.x`. */
export function readJsonLines(job: Job, head: string, blocks: Iterable<Block>): Table {
  const lines = head.split('\n', RECORDS_TO_LOOK_AT);
  const records = lines.map(parseRecord).filter((record) => record !== undefined);
  const paths = new Map<string, string[]>();
  for (const record of records) collectPaths(record, [], '', paths);
  const line = lines.findIndex((text) => !isFiller(text)) + 1;
  if (!parseRecord(lines[line - 1])) throw notAnObject(job, lines[line - 1], line);
  const [names, routes] = [[...paths.keys()], [...paths.values()]];
  return {
    names,
    line,
    width: names.length,
    separator: '',
    tum: false,
    firstRows: records.map((record) => routes.map((path) => cellAt(record, path))),
    batches: batches(job, blocks, names, routes),
  };
}

function* batches(
  job: Job,
  blocks: Iterable<Block>,
  names: string[],
  paths: string[][],
): Generator<Batch> {
  const axes = names.flatMap((name, i) => (/^[xyz]$/.test(meaningOf(name).role ?? '') ? i : []));
  const late = unseenAxes(names, paths);
  const others = { count: 0, line: 0 };
  let line = 0;
  for (const { text, last } of blocks) {
    const batch: Batch = { rows: [], lines: [], last, open: false };
    const lines = text.split('\n');
    if (lines.at(-1) === '') lines.pop();
    for (const [i, json] of lines.entries()) {
      line++;
      const record = parseRecord(json);
      if (record) {
        const cells = paths.map((path) => cellAt(record, path));
        if (axes.length > 0 && axes.every((axis) => cells[axis] === '')) {
          if (others.count++ === 0) others.line = line;
          continue;
        }
        const extra = late.find((path) => cellAt(record, path) !== '');
        if (extra) {
          throw new InputError(
            { source: job.source, line },
            `"${extra.join('.')}" is missing from the first records; give every record all its coordinates, even those that are 0`,
          );
        }
        batch.rows.push(cells);
        batch.lines.push(line);
      } else if (isFiller(json)) continue;
      else if (
        last &&
        i === lines.length - 1 &&
        !/NaN|Infinity|},$/.test(json) &&
        !text.endsWith('\n')
      )
        warn(job, 'the last line is cut off, and was left out', line);
      else throw notAnObject(job, json, line);
    }
    if (last && others.count > 0)
      warn(
        job,
        `records with no position were left out: ${others.count}, from here on`,
        others.line,
      );
    yield batch;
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

function parseRecord(line: string): object | undefined {
  try {
    const value: unknown = JSON.parse(line.trim().replace(LONG_INTEGER, '$1"$2"'));
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function notAnObject({ source }: Job, text: string, line: number): InputError {
  const word = /[:,[]\s*(NaN|-?Infinity)\b/.exec(text)?.[1];
  const what = /^\s*\[/.test(text) ? 'this begins a JSON array' : 'this is not a JSON object';
  const problem = word ? `${word} is not a number in JSON` : `${what}; ${LAYOUT}`;
  return new InputError({ source, line }, problem);
}

function collectPaths(
  value: unknown,
  path: string[],
  name: string,
  paths: Map<string, string[]>,
): void {
  if (value === null || paths.size >= MAX_KEYS) return;
  if (typeof value !== 'object') return void paths.set(name, path);
  if (path.length >= MAX_DEPTH) return;
  const isVector = Array.isArray(value) && value.length <= 3;
  for (const [key, inner] of Object.entries(value)) {
    const part = isVector ? 'xyz'[Number(key)] : key;
    collectPaths(inner, [...path, key], name ? `${name}.${part}` : part, paths);
  }
}

/** Empty for a key that is missing. */
function cellAt(record: object, path: string[]): string {
  let value: unknown = record;
  for (const key of path) {
    if (typeof value !== 'object' || value === null) break;
    value = (value as Record<string, unknown>)[key];
    if (value !== null && typeof value !== 'object' && key !== path.at(-1)) return 'null';
  }
  if (typeof value === 'string') return value;
  return typeof value === 'number' ? String(value) : (JSON.stringify(value) ?? '');
}
