import Table from 'cli-table3';
import type { Colors } from 'picocolors/types.js';
import type { Architecture } from '../sim/baselines/architectures.js';
import { architectureLabel } from '../sim/baselines/architectures.js';
import { hasSectors } from '../sim/scenario/sectors.js';
import type { Metrics, RateName } from '../sim/score/metrics.js';
import type { Result } from '../sim/score/result.js';
import { baselineNotes } from './baseline-notes.js';
import { count, intervalNote, NONE, percent, percentRange, seconds, traffic } from './figures.js';

interface Row {
  label: string;
  cell(metrics: Metrics): string;
  /** The rate whose interval follows the cell. */
  rate?: RateName;
  /** Left out where it says nothing in any column. */
  optional?: boolean;
  /** Ejection cuts a cheater's last audits short, so the row is fair only where there is none. */
  perSegment?: boolean;
  /** Shown only with sectors. */
  atScale?: boolean;
}

function outOf(share: number | null, all: number | null): string {
  return share === null || all === null ? NONE : `${count(share * all)} of ${count(all)}`;
}

function pair(median: number | null, high: number | null): string {
  return median === null ? NONE : `${seconds(median)} / ${seconds(high)}`;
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
    rate: 'detection_rate',
    cell: (m) => outOf(m.detection_rate, m.cheaters),
  },
  {
    label: 'Lying referees convicted',
    rate: 'liar_detection_rate',
    cell: (m) => outOf(m.liar_detection_rate, m.liars),
  },
  {
    label: 'Places won by cheating',
    cell: (m) => count(m.stolen_places),
  },
  { label: 'Innocent peers convicted', cell: (m) => count(m.false_convictions) },
  { label: 'Innocent peers suspected at the end', cell: (m) => count(m.false_suspicions) },
  {
    label: 'Time that honest peers were suspected',
    rate: 'honest_suspected_share',
    cell: (m) => percent(m.honest_suspected_share),
  },
  {
    label: 'Unprovable misbehaviour suspected',
    rate: 'suspicion_rate',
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
    cell: (m) => pair(m.detection_p50_s, m.detection_p95_s),
  },
  { label: 'Targets till then, cheater / honest', cell: targets, optional: true },
  { label: 'Segments audited', rate: 'audited_share', cell: (m) => percent(m.audited_share) },
  {
    label: 'Votes shed for want of budget',
    rate: 'shed_share',
    cell: (m) => (m.shed_share ? percent(m.shed_share) : NONE),
    optional: true,
  },
  {
    label: 'Cheating segments caught by own audit',
    rate: 'batch_detection_rate',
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
    rate: 'vote_agreement',
    cell: (m) => percent(m.vote_agreement),
  },
  {
    label: 'Honest pairs agreeing on convictions',
    rate: 'verdict_agreement',
    cell: (m) => percent(m.verdict_agreement),
  },
  {
    label: 'Honest pairs agreeing on the podium',
    rate: 'podium_agreement',
    cell: (m) => percent(m.podium_agreement),
    optional: true,
  },
  {
    label: 'Update delay, median / 95%',
    cell: (m) => pair(m.update_delay_p50_s, m.update_delay_p95_s),
  },
  {
    label: 'Ticks held within two epochs',
    rate: 'timely_share',
    cell: (m) => percent(m.timely_share),
  },
  { label: 'Input delay, mean', cell: (m) => seconds(m.input_delay_mean_s), optional: true },
  { label: 'Traffic per peer', cell: (m) => traffic(m.bytes_per_peer_per_s) },
  {
    label: '  of which for proofs',
    cell: (m) => traffic(m.proof_bytes_per_peer_per_s),
    atScale: true,
  },
  { label: 'Lobby, once, in bytes', cell: (m) => count(m.lobby_bytes_per_peer), atScale: true },
  { label: 'Traffic at the busiest node', cell: (m) => traffic(m.busiest_node_bytes_per_s) },
  {
    label: 'Samples checked a second, busiest node',
    cell: (m) => count(m.busiest_node_samples_per_s),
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
  const columns = Object.entries({ peers: result, ...baselines }).map(
    ([name, { metrics, intervals }]) => ({
      title: architectureLabel(name as Architecture),
      metrics,
      intervals,
    }),
  );
  // Many columns leave no room beside a figure.
  const gap = columns.length > 2 ? '\n' : ' ';
  const table = new Table({
    head: ['', ...columns.map(({ title }) => colors.bold(title))],
    colAligns: ['left', ...columns.map(() => 'right' as const)],
    style: { head: [], border: [], compact: true },
  });
  for (const row of ROWS) {
    if (row.perSegment && scenario.referees.penalty === 'eject') continue;
    if (row.atScale && !hasSectors(scenario)) continue;
    const cells = columns.map((column) => row.cell(column.metrics));
    if (row.optional && cells.every((cell) => cell === NONE || cell === '0')) continue;
    const ranged = cells.map((cell, c) => {
      const interval = row.rate && cell !== NONE && columns[c].intervals[row.rate];
      return interval ? cell + gap + colors.dim(`(${percentRange(interval)})`) : cell;
    });
    table.push([row.label, ...ranged]);
  }
  return [table.toString(), intervalNote(result.runs), ...baselineNotes(result)].join('\n');
}
