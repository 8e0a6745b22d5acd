// A JSON record may be a snapshot of the whole match, with a list of players. Each player is then a row.
import { collectPaths } from './json-record.js';
import { meaningOf } from './names.js';

type Entry = Record<string, unknown>;

const isEntry = (value: unknown): value is Entry =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function rolesIn(entry: unknown): (string | undefined)[] {
  const paths = new Map<string, string[]>();
  collectPaths(entry, [], '', paths);
  return [...paths.keys()].map((name) => meaningOf(name).role);
}

const namesPlayers = (key: string): boolean =>
  /s$/i.test(key) && meaningOf(key.replace(/ies$/i, 'y').replace(/s$/i, '')).role === 'id';

/** The keys that list movers in these records, the likeliest to be the players first. */
export function listsIn(records: readonly object[]): string[] {
  const listsMovers = ([key, value]: [string, unknown]): boolean => {
    const isList = Array.isArray(value) || (isEntry(value) && namesPlayers(key));
    const first = isList && Object.values(value as Entry)[0];
    return isEntry(first) && rolesIn(first).includes('x');
  };
  const keys = records.flatMap((record) => Object.entries(record).filter(listsMovers));
  return [...new Set(keys.map(([key]) => key))].sort(
    (a, b) => Number(namesPlayers(b)) - Number(namesPlayers(a)),
  );
}

/** What gives a record for each player under the first of `lists`, with the snapshot's other keys. */
export function snapshotSplitter(
  records: readonly object[],
  lists: readonly string[],
): (record: object) => object[] {
  const listOf = (record: object): unknown => (record as Entry)[lists[0]];
  const named = records.some((record) =>
    Object.values(listOf(record) ?? []).some((entry) => rolesIn(entry).includes('id')),
  );
  // A snapshot's own id would pass for its players'.
  const keys = new Set(records.flatMap((record) => Object.keys(record)));
  const hidden = new Set([...lists, ...[...keys].filter((key) => meaningOf(key).role === 'id')]);
  return (record) => {
    const list = listOf(record);
    if (typeof list !== 'object' || list === null) return [record];
    const shared = Object.fromEntries(Object.entries(record).filter(([key]) => !hidden.has(key)));
    return Object.entries(list).map(([key, entry]) => ({
      ...shared,
      ...(!named && { player: key }),
      ...(entry as Entry),
    }));
  };
}
