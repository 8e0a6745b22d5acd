import type { Colors } from 'picocolors/types.js';
import type { BenchResult } from '../bench/bench.js';
import type { WorldTiming } from '../bench/worlds.js';
import { count, figure, NONE } from './figures.js';
import { drawTable } from './table.js';

/** The all-pairs row to compare a grid's row with: the one that detects on the same device. */
function baselineOf(row: WorldTiming, rows: readonly WorldTiming[]): WorldTiming | undefined {
  if (row.search !== 'grid' || row.detect !== row.resolve) return undefined;
  return rows.find(({ search, detect }) => search === 'all-pairs' && detect === row.detect);
}

export function drawWorlds({ world }: BenchResult, colors: Colors): string {
  if (!world || world.results.length === 0) return '';
  const rows = world.results.map((row) => {
    const peers = world.results.filter(({ bodies }) => bodies === row.bodies);
    const best = peers.every(({ median_ms }) => median_ms >= row.median_ms);
    const baseline = baselineOf(row, peers);
    return [
      row === peers[0] ? count(row.bodies) : '',
      row.search === 'grid' ? row.detect : `${row.detect}, all pairs`,
      row.resolve,
      figure(row.contacts_per_tick),
      best ? colors.green(figure(row.median_ms)) : figure(row.median_ms),
      figure(row.ticks_per_s),
      figure((1e6 * row.median_ms) / row.bodies),
      baseline ? `${figure(baseline.median_ms / row.median_ms)}×` : NONE,
    ];
  });
  const head = [
    'bodies',
    'detect',
    'resolve',
    'contacts',
    'ms',
    'ticks/s',
    'ns a body',
    'over all pairs',
  ];
  return [
    'One tick of colliding spheres, at constant density. The contenders gave the same bits.',
    drawTable(head, rows, colors, 3),
    ...world.left_out.map((what) => colors.dim(`Left out: ${what}.`)),
  ].join('\n');
}
