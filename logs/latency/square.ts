// A latency table that is a square of numbers alone, perhaps below a row of names.
import { isComment, isNumeric, keyOf, latencyReader, LAYOUT, MS, refusal } from './rows.js';
import type { Row, LatencyTable } from './rows.js';

/** Undefined if the table is laid out in another way. */
export function readSquare(source: string, all: readonly Row[]): LatencyTable | undefined {
  const rows = all.filter((row) => !isComment(row));
  const start = rows.findIndex((row) => row.cells.length > 1 && isNumeric(row.cells[0]));
  if (start < 0) return undefined;
  const body = rows.slice(start);
  if (body.some((row) => row.cells.length !== body.length)) return undefined;
  if (!body.every((row) => isNumeric(row.cells[0]))) return undefined;

  const latencyAt = latencyReader(
    source,
    body.flatMap(({ cells }) => cells),
  );
  const ms = body.map((row, from) => body.map((_, to) => latencyAt(row, to, from === to)));
  // Three numbered pairs, or a matrix with numbers for names, are square too.
  const odd = ms.findIndex((row, from) => row.some((latency) => latency < row[from]));
  if (odd >= 0) {
    const problem = `with no names beside it, this is a region's latency to itself, and yet not the least in its row; ${LAYOUT}`;
    throw refusal(source, body[odd], odd, problem);
  }

  const above = all[all.indexOf(body[0]) - 1] as Row | undefined;
  const names = above ? above.cells.map((name) => name.replace(/^#\s*/, '').replace(MS, '')) : [];
  const distinct = new Set(names.filter(Boolean).map(keyOf)).size;
  if (above && names.length === body.length && distinct === body.length)
    return { regions: names, ms, caption: '', labels: [], rows: body };
  return {
    regions: body.map((_, i) => `${i + 1}`),
    ms,
    caption: '',
    labels: [],
    rows: body,
    numbered: true,
  };
}
