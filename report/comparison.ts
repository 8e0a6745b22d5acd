import Table from 'cli-table3';
import type { Colors } from 'picocolors/types.js';
import type { Architecture } from '../sim/baselines/architectures.js';
import { architectureLabel } from '../sim/baselines/architectures.js';
import { hasSectors } from '../sim/scenario/sectors.js';
import { METRICS, type Metrics } from '../sim/score/metrics.js';
import type { Figures } from '../sim/score/pool.js';
import type { Result } from '../sim/score/result.js';
import { baselineNotes } from './baseline-notes.js';
import {
  count,
  intervalNote,
  NONE,
  percent,
  range,
  seconds,
  timeToConvict,
  traffic,
} from './figures.js';

type Estimate = keyof Figures['intervals'];

interface Row {
  label: string;
  cell(metrics: Metrics): string;
  /** The metrics whose intervals follow the cell. */
  ranged?: Estimate[];
  /** Left out where it says nothing in any column. */
  optional?: boolean;
  /** Ejection cuts a cheater's last audits short, so the row is fair only where there is none. */
  perSegment?: boolean;
  /** Shown only with sectors. */
  atScale?: boolean;
  /** Shown only where some link has a limit. */
  onLinks?: boolean;
}

function outOf(share: number | null, all: number | null): string {
  return share === null || all === null ? NONE : `${count(share * all)} of ${count(all)}`;
}

function pair(median: number | null, high: number | null): string {
  return median === null ? NONE : `${seconds(median)} / ${seconds(high)}`;
}

function timesToConvict({
  detection_p50_s: median,
  detection_p95_s: high,
  cheaters,
}: Metrics): string {
  if (median === null) return timeToConvict(median, cheaters);
  return `${seconds(median)} / ${timeToConvict(high, cheaters)}`;
}

function rangeOf(name: Estimate, { intervals }: Figures): string {
  const interval = intervals[name];
  const format =
    METRICS[name].kind === 'rate' ? percent : name.includes('bytes') ? traffic : seconds;
  return interval ? range(interval, format) : NONE;
}

function targets({ cheater_targets: theirs, honest_targets: fair }: Metrics): string {
  return theirs === null || fair === null ? NONE : `${theirs.toFixed(1)} / ${fair.toFixed(1)}`;
}

const ROWS: Row[] = [
  {
    label: 'Peers that joined / left',
    cell: (m) => (m.joined || m.left ? `${count(m.joined)} / ${count(m.left)}` : NONE),
    optional: true,
  },
  {
    label: 'Cheaters convicted',
    ranged: ['detection_rate'],
    cell: (m) => outOf(m.detection_rate, m.cheaters),
  },
  {
    label: 'Lying referees convicted',
    ranged: ['liar_detection_rate'],
    cell: (m) => outOf(m.liar_detection_rate, m.liars),
  },
  {
    label: 'Places won by cheating',
    cell: (m) => count(m.stolen_places),
  },
  {
    label: 'Honest peers that saw a desync',
    ranged: ['desync_share'],
    cell: (m) => percent(m.desync_share),
    optional: true,
  },
  { label: 'Innocent peers convicted', cell: (m) => count(m.false_convictions) },
  { label: 'Innocent peers suspected at the end', cell: (m) => count(m.false_suspicions) },
  {
    label: 'Time that honest peers were suspected',
    ranged: ['honest_suspected_share'],
    cell: (m) => percent(m.honest_suspected_share),
  },
  {
    label: 'Unprovable misbehaviour suspected',
    ranged: ['suspicion_rate'],
    cell: (m) => percent(m.suspicion_rate),
    optional: true,
  },
  {
    label: 'Contacts of honest ships',
    cell: (m) => (m.contacts ? count(m.contacts) : NONE),
    optional: true,
  },
  { label: 'Messages dropped', cell: (m) => count(m.dropped_messages), optional: true },
  {
    label: 'Cheat to conviction, median / 95%',
    ranged: ['detection_p50_s', 'detection_p95_s'],
    cell: timesToConvict,
  },
  { label: 'Targets till then, cheater / honest', cell: targets, optional: true },
  { label: 'Segments audited', ranged: ['audited_share'], cell: (m) => percent(m.audited_share) },
  {
    label: 'Votes shed for want of budget',
    ranged: ['shed_share'],
    cell: (m) => (m.shed_share ? percent(m.shed_share) : NONE),
    optional: true,
  },
  {
    label: 'Cheating segments caught by own audit',
    ranged: ['batch_detection_rate'],
    cell: (m) => outOf(m.batch_detection_rate, m.cheating_batches),
    perSegment: true,
  },
  {
    label: '  as a share',
    cell: (m) =>
      m.predicted_batch_detection_rate === null ? NONE : percent(m.batch_detection_rate),
    optional: true,
  },
  {
    label: '  as theory predicts',
    cell: (m) => percent(m.predicted_batch_detection_rate),
    optional: true,
  },
  {
    label: 'Audits with a unanimous vote',
    ranged: ['vote_agreement'],
    cell: (m) => percent(m.vote_agreement),
  },
  {
    label: 'Honest pairs agreeing on convictions',
    ranged: ['verdict_agreement'],
    cell: (m) => percent(m.verdict_agreement),
  },
  {
    label: 'Honest pairs agreeing on the podium',
    ranged: ['podium_agreement'],
    cell: (m) => percent(m.podium_agreement),
    optional: true,
  },
  {
    label: 'Update delay, median / 95%',
    ranged: ['update_delay_p50_s', 'update_delay_p95_s'],
    cell: (m) => pair(m.update_delay_p50_s, m.update_delay_p95_s),
  },
  {
    label: 'Ticks held within two epochs',
    ranged: ['timely_share'],
    cell: (m) => percent(m.timely_share),
  },
  {
    label: 'Input delay, mean',
    ranged: ['input_delay_mean_s'],
    cell: (m) => seconds(m.input_delay_mean_s),
    optional: true,
  },
  {
    label: 'Traffic per peer',
    ranged: ['bytes_per_peer_per_s'],
    cell: (m) => traffic(m.bytes_per_peer_per_s),
  },
  {
    label: '  of which for proofs',
    cell: (m) => traffic(m.proof_bytes_per_peer_per_s),
    atScale: true,
  },
  { label: 'Lobby, once, in bytes', cell: (m) => count(m.lobby_bytes_per_peer), atScale: true },
  {
    label: 'Traffic at the busiest node',
    ranged: ['busiest_node_bytes_per_s'],
    cell: (m) => traffic(m.busiest_node_bytes_per_s),
  },
  {
    label: 'Upload per peer, with headers',
    ranged: ['upload_bytes_per_peer_per_s'],
    cell: (m) => traffic(m.upload_bytes_per_peer_per_s),
    onLinks: true,
  },
  {
    label: 'Packets dropped at a full link',
    ranged: ['overflow_share'],
    cell: (m) => percent(m.overflow_share),
    onLinks: true,
  },
  {
    label: 'Samples checked a second, busiest node',
    cell: (m) => count(m.busiest_node_samples_per_s),
  },
  {
    label: 'Time spent checking, busiest node',
    cell: (m) => percent(m.busiest_node_check_share),
    optional: true,
  },
  {
    label: 'Signatures checked a second, busiest node',
    cell: (m) => count(m.busiest_node_signatures_per_s),
    atScale: true,
  },
];

/** The peers beside each baseline. */
export function drawComparison(result: Result, colors: Colors): string {
  const { scenario, baselines } = result;
  const columns = Object.entries({ peers: result, ...baselines }).map(([name, figures]) => ({
    ...figures,
    title: architectureLabel(name as Architecture),
  }));
  const limited = columns.some(({ metrics }) => metrics.overflow_share !== null);
  const table = new Table({
    head: ['', ...columns.map(({ title }) => colors.bold(title))],
    colAligns: ['left', ...columns.map(() => 'right' as const)],
    style: { head: [], border: [], compact: true },
  });
  for (const row of ROWS) {
    if (row.perSegment && scenario.referees.penalty === 'eject') continue;
    if (row.atScale && !hasSectors(scenario)) continue;
    if (row.onLinks && !limited) continue;
    const cells = columns.map((column) => row.cell(column.metrics));
    if (row.optional && cells.every((cell) => cell === NONE || cell === '0')) continue;
    const ranged = cells.map((cell, c) => {
      const ranges = (row.ranged ?? []).map((name) => rangeOf(name, columns[c]));
      if (cell === NONE || ranges.every((text) => text === NONE)) return cell;
      // Many columns, or two intervals, leave no room beside a figure.
      const gap = columns.length > 2 || ranges.length > 1 ? '\n' : ' ';
      const lines = `(${ranges.join(columns.length > 2 ? ' /\n' : ' / ')})`.split('\n');
      return cell + gap + lines.map((line) => colors.dim(line)).join('\n');
    });
    table.push([row.label, ...ranged]);
  }
  return [table.toString(), intervalNote(result.runs), ...baselineNotes(result)].join('\n');
}
