import { readText } from '../io/files.js';
import { InputError, quoted } from '../io/input-error.js';
import { readMatrix } from './latency/matrix.js';
import { readPairs } from './latency/pairs.js';
import { LAYOUT, rowsOf, widthOf, wordsOf, type LatencyTable } from './latency/rows.js';
import { readSquare } from './latency/square.js';

export { MAX_LATENCY_MS } from './latency/rows.js';

const MAX_BYTES = 1024 * 1024;
const KEY = 'network.latency_kind';

export const LATENCY_KINDS = ['one-way', 'round-trip'] as const;
export type LatencyKind = (typeof LATENCY_KINDS)[number];

const ROUND_TRIP = /\b(rtt(s|ms)?|round.?trips?|pings?)\b/;
const ONE_WAY = /\b((one|1).?way|owd)\b/;
/** Round trips may have been halved already. */
const HALVED =
  /\bhal(f|ved)\b|(\/|÷|divided by) ?2\b|1⁄2|\b0?[.,]5 ?[*×x·]|[*×x·] ?0?[.,]5\b|\b50 ?%/;
/** Beside the name of a kind, these may mean that the numbers are not of that kind. */
const QUALIFIED =
  /\b(not?|non|never|instead|rather|twice|doubled?|divided|multiplied|derived|converted|estimated)\b|n['’]t\b|\d ?[*×]|[*×] ?\d|\b2 ?x\b|\b0?[.,]5 (of )?(the )?(rtt|round|ping)|\b(from|based on) (the |each )?(rtt|round|ping)/;
/** A unit other than ms. After a number, as in "every 10 seconds", it is not the table's. */
const OTHER_UNIT =
  /(?<!\d ?)\b((micro|nano)sec(ond)?s?|micros|nanos|seconds|[un]?secs?)\b|(?<!\d ?)(μs|[ (]\ufffds\b)|[([](s|[un]s)[)\]]|\b(in|units?:?|rtt|ping|latency,?|delay) (s|[un]s)$/;

export interface LatencyMatrix {
  regions: string[];
  /** `ms[from][to]`, one way. */
  ms: number[][];
  /** What the file's numbers were taken for. */
  kind: LatencyKind;
  /** How the table was read, for the user to see. */
  assumption: string;
}

/** Reads a table of latencies between regions. `given` overrules what the file says that they are. */
export function readLatencies(source: string, given?: LatencyKind): LatencyMatrix {
  const rows = rowsOf(readText(source, MAX_BYTES));
  if (widthOf(rows) < 2) {
    const problem = `this is not a table, with commas, semicolons or tabs; ${LAYOUT}`;
    throw new InputError({ source }, problem);
  }
  const table = readPairs(source, rows) ?? readSquare(source, rows) ?? readMatrix(source, rows);

  const own = new Set(table.rows);
  const remarks = rows.filter((row) => !own.has(row)).map(({ cells }) => cells.join(' '));
  refuseStatedUnit(source, table, remarks);
  const stated = statedKind(table, remarks);
  if (stated === 'unclear' && !given) {
    throw new InputError(
      { source },
      `this table does not say plainly whether it holds round trips or one-way latencies; set ${KEY} to one-way or round-trip`,
    );
  }
  const plain = stated === 'unclear' ? undefined : stated;
  const kind = given ?? plain ?? 'one-way';
  const taken = kind === 'one-way' ? 'as one-way' : 'as round trips, and halved';
  const { regions, ms, numbered, column } = table;
  const counted = regions.length === 1 ? '1 region' : `${regions.length} regions`;
  return {
    regions,
    ms: kind === 'one-way' ? ms : ms.map((row) => row.map((roundTrip) => roundTrip / 2)),
    kind,
    assumption: `${source}: ${counted}${numbered ? ', numbered from 1' : ''}; latencies${column === undefined ? '' : ` from the column ${quoted(column)}`} are taken ${taken}, ${reasonFor(given, plain)}`,
  };
}

function reasonFor(given?: LatencyKind, stated?: LatencyKind): string {
  if (given)
    return `as ${KEY} says${stated && stated !== given ? `, though the file says ${stated}` : ''}`;
  if (stated) return 'as the file says';
  return `since the file does not say; for round trips, set ${KEY} to round-trip`;
}

function refuseStatedUnit(
  source: string,
  { caption, labels }: LatencyTable,
  remarks: string[],
): void {
  // In capitals it is the country.
  const namesUnit = (text: string): boolean =>
    OTHER_UNIT.test(wordsOf(text.replace(/\bUS\b/g, '')));
  const unitColumns = labels.filter((cells) => cells.every((cell) => /^(s|us|ns|ms)$/.test(cell)));
  const found =
    [caption, ...remarks, ...labels.flat()].find(namesUnit) ??
    unitColumns.flat().find((unit) => unit !== 'ms');
  if (found !== undefined)
    throw new InputError({ source }, `${quoted(found)} names another unit; give milliseconds`);
}

/** By the heading of the numbers, the titles, the comments and the labels. */
function statedKind(table: LatencyTable, remarks: string[]): LatencyKind | 'unclear' | undefined {
  const caption = wordsOf(table.caption);
  if (ONE_WAY.test(caption) && !ROUND_TRIP.test(caption) && !QUALIFIED.test(caption))
    return 'one-way';
  const namesKind = (text: string): boolean => ROUND_TRIP.test(text) || ONE_WAY.test(text);
  const labels = table.labels
    .map((cells) => cells.map(wordsOf))
    .filter((cells) => cells.some(namesKind));
  const texts = [caption, ...remarks.map(wordsOf), ...labels.flat()];
  if (
    !labels.flat().every(namesKind) ||
    texts.some((text) => namesKind(text) && QUALIFIED.test(text))
  )
    return 'unclear';
  const all = texts.join('\n');
  if (!ROUND_TRIP.test(all)) return ONE_WAY.test(all) ? 'one-way' : undefined;
  return ONE_WAY.test(all) || HALVED.test(all) ? 'unclear' : 'round-trip';
}
