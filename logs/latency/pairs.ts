// A latency table with a row for each pair of regions.
import { quoted } from '../../io/input-error.js';
import { folded } from '../../io/spelling.js';
import { isComment, isNumeric, keyOf, latencyReader, MOST_TITLE_ROWS, refusal } from './rows.js';
import { refuseOtherUnit, wordsOf, type Row, type LatencyTable } from './rows.js';

const FROM = /^(#\s*)?(from|src|source|origin)([ _-]?(region|city|name|id))?$/;
const TO = /^(to|dst|dest|destination|target)([ _-]?(region|city|name|id))?$/;
/** A word that may head a column of latencies. */
const LATENCY =
  /\b(rtt(s|ms)?|round.?trips?|ping|latenc(y|ies)|delay|(one|1).?way|owd|ms|avg|average|mean|median|p50)\b/g;
/** A word that picks out the best or the worst of them. */
const EXTREME = /\b(min|max|minimum|maximum|best|worst|p\d+)\b/;
/** A word that heads another measure, whatever stands beside it. */
const OTHER_MEASURE =
  /\b(jitter|count|n|num|samples|loss|lost|sent|received|std|(std|m)?dev|stdev|sd|var|variance|timeout|interval|timestamp|id|seq|round(?!.?trip)|hops|km)\b/;

/** Undefined if the table is laid out in another way. */
export function readPairs(source: string, rows: readonly Row[]): LatencyTable | undefined {
  const columnOf = ({ cells }: Row, name: RegExp): number =>
    cells.findIndex((cell) => name.test(folded(cell)));
  const heading = rows
    .filter(({ cells }) => cells.length > 2)
    .slice(0, MOST_TITLE_ROWS)
    .find((row) => columnOf(row, FROM) >= 0 && columnOf(row, TO) >= 0);
  if (!heading) return undefined;
  const ends = [columnOf(heading, FROM), columnOf(heading, TO)];
  const body = rows.filter((row) => row.line > heading.line && !isComment(row));
  const column = latencyColumn(source, heading, body, ends);
  refuseOtherUnit(source, heading, column);

  const latencyAt = latencyReader(
    source,
    body.map(({ cells }) => cells[column]),
  );
  const regions = new Map<string, { name: string; to: Map<string, number> }>();
  for (const row of body) {
    if (row.cells.length > heading.cells.length) {
      const problem =
        'this row has more cells than the heading; a decimal comma needs quotes, or semicolons between cells';
      throw refusal(source, row, heading.cells.length, problem);
    }
    const [from, to] = ends.map((end) => {
      const name = row.cells[end];
      if (!name) throw refusal(source, row, end, 'this row lacks a region');
      if (!regions.has(keyOf(name))) regions.set(keyOf(name), { name, to: new Map() });
      return keyOf(name);
    });
    const known = regions.get(from)!.to;
    if (known.has(to)) throw refusal(source, row, ends[0], 'this pair has a row already');
    known.set(to, latencyAt(row, column, from === to));
  }

  const ms = [...regions].map(([fromKey, from]) =>
    [...regions].map(([toKey, to]) => {
      const latency = from.to.get(toKey) ?? to.to.get(fromKey) ?? (from === to ? 0 : undefined);
      if (latency !== undefined) return latency;
      throw refusal(
        source,
        heading,
        ends[0],
        `no row joins ${quoted(from.name)} and ${quoted(to.name)}`,
      );
    }),
  );
  const names = [...regions.values()].map(({ name }) => name);
  const labels = [...heading.cells.keys()]
    .filter((i) => i !== column && !ends.includes(i))
    .map((i) => body.map(({ cells }) => cells[i] ?? ''));
  const caption = heading.cells[column];
  return { regions: names, ms, caption, column: caption, labels, rows: [heading, ...body] };
}

/** The only column of numbers that could be the latency, or the only one that is headed as just that. */
function latencyColumn(source: string, heading: Row, body: readonly Row[], ends: number[]): number {
  const words = heading.cells.map(wordsOf);
  const others = [...words.keys()].filter(
    (i) => !ends.includes(i) && !OTHER_MEASURE.test(words[i]),
  );
  const numeric = others.filter((i) => body.some(({ cells }) => isNumeric(cells[i])));
  const headed = others.filter((i) => words[i].match(LATENCY) ?? EXTREME.test(words[i]));
  const headedNumeric = numeric.filter((i) => headed.includes(i));
  const isPlain = (i: number): boolean =>
    !/\w/.test(words[i].replace(LATENCY, '').replace(/\b(time|in)\b/g, ''));
  if (headedNumeric.length === 1 && isPlain(headedNumeric[0])) return headedNumeric[0];
  // If the column that is headed as the latency has no numbers, no other may stand in for it.
  const fitting = headed.length > 0 && headedNumeric.length === 0 ? [] : numeric;
  if (fitting.length === 1) return fitting[0];
  const names = fitting.map((i) => quoted(heading.cells[i])).join(', ');
  const problem =
    fitting.length === 0
      ? 'no column below this heading holds latencies'
      : `the latency could be any of ${names}; keep one of them`;
  throw refusal(source, heading, fitting[0] ?? 0, problem);
}
