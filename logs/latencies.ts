import { InputError } from '../io/input-error.js';
import { folded } from '../io/spelling.js';
import { readText } from '../io/files.js';
import { readMatrix } from './latency/matrix.js';
import { readPairs } from './latency/pairs.js';
import { LAYOUT, rowsOf, widthOf, type Row, type Table } from './latency/rows.js';
import { readSquare } from './latency/square.js';

export { MAX_LATENCY_MS } from './latency/rows.js';

const MAX_BYTES = 1024 * 1024;
const KEY = 'network.latency_kind';

export const LATENCY_KINDS = ['one-way', 'round-trip'] as const;
export type LatencyKind = (typeof LATENCY_KINDS)[number];

const ROUND_TRIP = /\b(rtt(s|ms)?|round.?trips?|pings?)\b/;
const ONE_WAY = /\b(one|1).?way\b/;
/** Round trips may have been halved already. */
const HALVED = /\bhal(f|ved)\b|(\/|÷|divided by) ?2\b|1⁄2/;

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
  const text = readText(source, MAX_BYTES);
  // The heading may start with #, so only its width tells it from a title or a comment above it.
  const splits = [',', ';', '\t', '|'].map((delimiter) => rowsOf(text, delimiter));
  const rows = splits.reduce((a, b) => (widthOf(b) >= widthOf(a) ? b : a));
  if (widthOf(rows) < 2) {
    const problem = `this is not a table, with commas, semicolons or tabs; ${LAYOUT}`;
    throw new InputError({ source }, problem);
  }
  const table = readPairs(source, rows) ?? readSquare(source, rows) ?? readMatrix(source, rows);

  const stated = statedKind(table, rows);
  if (stated === 'both' && !given) {
    throw new InputError(
      { source },
      `this table speaks of round trips, and also of one way or of halving; set ${KEY} to one-way or round-trip`,
    );
  }
  const plain = stated === 'both' ? undefined : stated;
  const kind = given ?? plain ?? 'one-way';
  const taken = kind === 'one-way' ? 'as one-way' : 'as round trips, and halved';
  const { regions, ms, numbered } = table;
  const counted = regions.length === 1 ? '1 region' : `${regions.length} regions`;
  return {
    regions,
    ms: kind === 'one-way' ? ms : ms.map((row) => row.map((roundTrip) => roundTrip / 2)),
    kind,
    assumption: `${source}: ${counted}${numbered ? ', numbered from 1' : ''}; latencies are taken ${taken}, ${reasonFor(given, plain)}`,
  };
}

function reasonFor(given?: LatencyKind, stated?: LatencyKind): string {
  if (given)
    return `as ${KEY} says${stated && stated !== given ? `, though the file says ${stated}` : ''}`;
  if (stated) return 'as the file says';
  return `since the file does not say; for round trips, set ${KEY} to round-trip`;
}

/** By the heading of the numbers, and by the titles and comments. */
function statedKind(table: Table, rows: readonly Row[]): LatencyKind | 'both' | undefined {
  const own = new Set(table.rows);
  const remarks = rows.filter((row) => !own.has(row)).map(({ cells }) => cells.join(' '));
  const caption = wordsOf(table.caption);
  if (ONE_WAY.test(caption) && !ROUND_TRIP.test(caption)) return 'one-way';
  const all = [caption, ...remarks.map(wordsOf)].join('\n');
  if (!ROUND_TRIP.test(all)) return ONE_WAY.test(all) ? 'one-way' : undefined;
  return ONE_WAY.test(all) || HALVED.test(all) ? 'both' : 'round-trip';
}

/** With the words of `avg_rtt` and `avgRtt` set apart. */
function wordsOf(text: string): string {
  return folded(text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')).replaceAll('_', ' ');
}
