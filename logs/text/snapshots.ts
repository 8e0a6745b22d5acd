// A JSON record may be a snapshot of the whole match, with lists of players. Each player is then a row.
import { quoted } from '../../io/input-error.js';
import { collectPaths } from './json-record.js';
import type { LogFile } from './log-file.js';
import { meaningOf, type Meaning } from './names.js';

type Entry = Record<string, unknown>;

/** Gives a line's records: one for each player. */
export type Split = (record: object, line?: number) => object[];

const isEntry = (value: unknown): value is Entry =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function meaningsIn(entry: unknown): Meaning[] {
  const paths = new Map<string, string[]>();
  collectPaths(entry, [], '', paths);
  return [...paths.keys()].map(meaningOf);
}

const rolesIn = (entry: unknown): Meaning['role'][] => meaningsIn(entry).map(({ role }) => role);

const namesPlayers = (key: string): boolean =>
  /s$/i.test(key) && meaningOf(key.replace(/ies$/i, 'y').replace(/s$/i, '')).role === 'id';

function listsMovers([key, value]: [string, unknown]): boolean {
  const isList = Array.isArray(value) || (isEntry(value) && namesPlayers(key));
  const first = isList && Object.values(value as Entry)[0];
  return isEntry(first) && rolesIn(first).includes('x');
}

function isOwnPosition([key, value]: [string, unknown]): boolean {
  const isX = ({ role, rank }: Meaning): boolean => role === 'x' && rank === 0;
  return !listsMovers([key, value]) && meaningsIn({ [key]: value }).some(isX);
}

/** Whether a record's key holds a position, or a list of them. */
export function holdsMovers(key: string, value: unknown): boolean {
  return listsMovers([key, value]) || rolesIn({ [key]: value }).includes('x');
}

function keysWhere(
  records: readonly object[],
  test: (pair: [string, unknown]) => boolean,
): string[] {
  const pairs = records.flatMap((record) => Object.entries(record).filter(test));
  return [...new Set(pairs.map(([key]) => key))];
}

/** Undefined unless these first records are snapshots. With `idIsGiven`, the user has named the players' key. */
export function snapshotSplitter(
  file: LogFile,
  records: readonly object[],
  idIsGiven: boolean,
): Split | undefined {
  const all = keysWhere(records, listsMovers);
  // A record with a position of its own is one player's, whatever it lists.
  if (keysWhere(records, isOwnPosition).length > 0) {
    if (all.length > 0) file.warn(`what is under ${all.map(quoted).join(', ')} is not read`);
    return undefined;
  }
  const isEmpty = ([key, value]: [string, unknown]): boolean =>
    Array.isArray(value) && value.length === 0 && namesPlayers(key);
  const [empty] = keysWhere(records, isEmpty);
  if (empty && !all.some(namesPlayers)) {
    throw file.error(
      `${quoted(empty)} is empty in the first ${records.length} records; delete the lines before the first player`,
    );
  }
  if (all.length === 0) return nestedSplitter(file, records, idIsGiven);

  // Beside the players, other lists hold things such as shots. Otherwise they may be teams.
  const lists = all.some(namesPlayers) ? all.filter(namesPlayers) : all;
  const others = all.filter((key) => !lists.includes(key));
  if (others.length > 0) file.warn(`what is under ${others.map(quoted).join(', ')} is not read`);
  const entriesOf = (record: object, key: string): unknown[] =>
    Object.values((record as Entry)[key] ?? []);
  const isNamed =
    idIsGiven ||
    records.some((record) =>
      lists.some((key) => entriesOf(record, key).some((entry) => rolesIn(entry).includes('id'))),
    );
  // A snapshot's own id would pass for its players', and a player's own clock is not to be trusted.
  const hidden = new Set([...all, ...keysWhere(records, ([key]) => meaningOf(key).role === 'id')]);
  const clocks = keysWhere(records, ([key]) => meaningOf(key).role === 't');
  const lengths = new Map<string, number>();

  const rowsOf = (record: Entry, key: string, line?: number): object[] => {
    const list = record[key] as Entry | unknown[];
    const byPlace = Array.isArray(list) && !isNamed;
    if (byPlace && line !== undefined) {
      if (list.length < (lengths.get(key) ?? 0)) {
        throw file.error(
          `${quoted(key)} gets shorter, and its entries have no id to tell who left; name theirs with ${file.withColumn('id', 'NAME')}`,
          line,
        );
      }
      lengths.set(key, list.length);
    }
    const keysOf = (test: (name: string) => boolean): Entry =>
      Object.fromEntries(Object.entries(record).filter(([name]) => test(name)));
    const shared = keysOf((name) => !hidden.has(name));
    const clock = keysOf((name) => clocks.includes(name));
    const prefix = lists.length > 1 ? `${key} ` : '';
    return Object.entries(list).map(([place, entry]) => ({
      ...shared,
      ...(Array.isArray(list) ? byPlace && { 'player number': prefix + place } : { player: place }),
      ...(entry as Entry),
      ...clock,
    }));
  };
  return (record, line) => {
    const present = lists.filter((key) => (record as Entry)[key] instanceof Object);
    return present.length > 0
      ? present.flatMap((key) => rowsOf(record as Entry, key, line))
      : [record];
  };
}

/** For lists one level down, as in `state.players`. */
function nestedSplitter(
  file: LogFile,
  records: readonly object[],
  idIsGiven: boolean,
): Split | undefined {
  const [outer] = keysWhere(
    records,
    ([, value]) => isEntry(value) && Object.entries(value).some(listsMovers),
  );
  if (!outer) return undefined;
  const lift = (record: object): object => {
    const { [outer]: inner, ...rest } = record as Entry;
    return { ...(inner as Entry), ...rest };
  };
  const split = snapshotSplitter(file, records.map(lift), idIsGiven);
  return split && ((record, line) => split(lift(record), line));
}
