import type { Colors } from 'picocolors/types.js';
import type { MatchTiming } from '../lab/time-matches.js';
import { count, figure, NONE } from './figures.js';
import { drawTable } from './table.js';

export function drawMatches(matches: readonly MatchTiming[], colors: Colors): string {
  if (matches.length === 0) return '';
  const rows = matches.map((row) => [
    count(row.peers),
    figure(row.wall_s),
    figure(row.cpu_s),
    `${figure(row.times_real_time)}×`,
    count(row.peak_bytes / 1e6),
    row.detection_rate === null ? NONE : `${Math.round(100 * row.detection_rate)}%`,
    count(row.false_convictions ?? 0),
  ]);
  const head = [
    'peers',
    'wall, s',
    'CPU, s',
    'real time',
    'peak MB',
    'caught',
    'false convictions',
  ];
  const title = `armada for ${matches[0].duration_s} s on the virtual network, at constant density, with real signatures`;
  return `${title}\n${drawTable(head, rows, colors, 0)}`;
}
