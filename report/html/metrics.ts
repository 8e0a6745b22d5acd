import type { Architecture } from '../../sim/baselines/architectures.js';
import type { Interval } from '../../sim/score/interval.js';
import { METRICS, TRIALS, type MetricName, type RateName } from '../../sim/score/metrics.js';
import type { Figures } from '../../sim/score/pool.js';
import { ARCHITECTURE_LABELS } from '../architectures.js';
import { count, figure, percent, traffic } from '../figures.js';
import { PALETTE } from '../svg.js';
import { markup, type Markup } from './markup.js';

export const THEORY = 'predicted_batch_detection_rate';
export const NOTHING = 'nothing to count';

/** Labels and meanings. A metric that is not listed is shown by its name. */
const WORDING: Partial<Record<string, [label: string, meaning?: string]>> = {
  cheaters: [
    'Peers that cheated',
    'Peers that really did, as movers, something that can be proved.',
  ],
  detection_rate: [
    'Cheaters convicted',
    'The share of the peers that really cheated whom every honest peer convicted.',
  ],
  liars: ['Referees that lied', 'Peers that really revealed a false vote, or signed two.'],
  liar_detection_rate: [
    'Lying referees convicted',
    'The share of the referees that really lied whom every honest peer convicted.',
  ],
  false_convictions: [
    'Innocent peers convicted',
    'Peers that some honest peer convicted before they had broken any rule that the injector knows.',
  ],
  false_suspicions: [
    'Innocent peers suspected at the end',
    'Peers that broke no rule, and that most honest peers still suspected at the end.',
  ],
  suspicion_rate: [
    'Unprovable misbehaviour suspected',
    'Of the peers whose misbehaviour cannot be proved, the share that some honest peer ever suspected.',
  ],
  contacts: ['Contacts', 'How often honest ships hit a ship, an asteroid or a well.'],
  dropped_messages: [
    'Messages dropped',
    'Packets that honest peers refused: forged, malformed, replayed or over the rate.',
  ],
  cheating_batches: ['Cheating segments', 'Segments in which a movement cheat acted.'],
  batch_detection_rate: [
    'Cheating segments caught by their own audit',
    'The share of the segments that held a cheat whose own audit found it.',
  ],
  [THEORY]: ['Cheating segments caught, as theory predicts'],
  audited_share: ['Segments audited', 'The share of all segments that got at least one vote.'],
  shed_share: [
    'Votes shed for want of budget',
    'Of the votes that honest referees owed, the share that they had no budget for.',
  ],
  vote_agreement: [
    'Audits with a unanimous vote',
    'The share of audits whose votes were all the same.',
  ],
  verdict_agreement: [
    'Honest pairs agreeing on convictions',
    'The share of pairs of honest peers that ended with the same convictions.',
  ],
  detection_p50_s: [
    'Cheat to conviction, median',
    'From a cheater’s first cheat until the last honest peer convicts it. Cheaters that escape are not in it.',
  ],
  detection_p95_s: [
    'Cheat to conviction, 95th percentile',
    'Of the cheaters that were convicted, 95% were convicted within this time.',
  ],
  cheater_targets: [
    'Targets reached by a cheater',
    'From its first cheat until its conviction, or the end.',
  ],
  honest_targets: [
    'Targets reached by an honest peer meanwhile',
    'The mean honest peer’s, over the same ticks as each cheater’s.',
  ],
  cheating_gain: [
    'Gain from cheating',
    'A cheater’s targets over an honest peer’s. At 1, cheating won nothing.',
  ],
  timely_share: [
    'Ticks delivered in time',
    'Of the ticks that honest peers owed each other, the share held within two epochs.',
  ],
  input_delay_mean_s: [
    'Input delay, mean',
    'From a client’s control until it holds the authoritative server’s state for that tick.',
  ],
  update_delay_p50_s: [
    'Update delay, median',
    'From an honest peer’s tick until another honest peer holds it.',
  ],
  update_delay_p95_s: [
    'Update delay, 95th percentile',
    'Of honest peers’ ticks that reached another, 95% did so within this time.',
  ],
  bytes_per_peer_per_s: [
    'Traffic per peer',
    'Sent plus received, duplicates included: the mean over the peers.',
  ],
  busiest_node_bytes_per_s: [
    'Traffic at the busiest node',
    'Sent plus received by the busiest node. A server counts.',
  ],
  busiest_node_samples_per_s: [
    'Samples checked a second, busiest node',
    'The work of the node that checks most. A server counts.',
  ],
  busiest_node_signatures_per_s: [
    'Signatures checked a second, busiest node',
    'What that node would check on a machine of its own. A server counts.',
  ],
  proof_bytes_per_peer_per_s: [
    'Traffic per peer for proofs',
    'The part of a peer’s traffic that spreads convictions.',
  ],
  seat_delay_mean_s: [
    'Segment to public seat, mean',
    'From the end of an honest mover’s epoch until an honest public referee holds the segment.',
  ],
  abstentions_per_segment: [
    'Abstentions for each segment',
    'How often an honest referee lacked a segment when its vote was due.',
  ],
  corrupt_committee_share: [
    'Cheaters’ committees that were all corrupt',
    'Of the segments that cheaters signed, the share whose public referees were all told to lie.',
  ],
  lobby_bytes_per_peer: [
    'Bytes per peer for the lobby',
    'Its application, and the charter with the whole roster. It is not in the traffic.',
  ],
};

/** Short enough to fit in an exported plot. */
export const EJECTION_NOTE = 'Ejection lowers the per-segment rates.';
export const EJECTION_CAVEAT =
  'Ejection cuts a cheater’s last audits short and leaves its seats empty, which lowers the per-segment rates. Measure them with penalty: none.';

export function labelOf(name: MetricName): string {
  return WORDING[name]?.[0] ?? name;
}

export function meaningOf(name: MetricName): string | undefined {
  return WORDING[name]?.[1];
}

export function isRate(name: MetricName): name is RateName {
  return METRICS[name] === 'rate';
}

/** Chooses a metric's format by the unit that ends its name. */
export function formatOf(name: MetricName): (value: number) => string {
  if (isRate(name) || /_(rate|share)$/.test(name)) return percent;
  if (name.includes('bytes') && name.endsWith('_per_s')) return traffic;
  if (name.endsWith('_s') && !name.endsWith('_per_s')) return (value) => `${figure(value)} s`;
  return (value) => (Number.isInteger(value) || value >= 1000 ? count(value) : figure(value));
}

/** One metric of one architecture. Only a rate has counts and an interval. */
export interface MetricValue {
  value: number | null;
  interval: Interval | null;
  counts: [part: number, whole: number] | null;
}

export function metricValueOf(figures: Figures | undefined, name: MetricName): MetricValue {
  const value = figures?.metrics[name] ?? null;
  return figures && isRate(name)
    ? { value, interval: figures.intervals[name], counts: figures.counts[name] }
    : { value, interval: null, counts: null };
}

export const VALUE_COLUMNS = ['value', 'low', 'high', 'count', 'of'];

export function cellsOf({ value, interval, counts }: MetricValue): (number | null)[] {
  return [value, ...(interval ?? [null, null]), ...(counts ?? [null, null])];
}

function supportOf(name: MetricName, { interval, counts }: MetricValue): string[] {
  if (!counts || !isRate(name)) return [];
  return [
    `${counts.map(count).join(' of ')} ${TRIALS[name]}${counts[1] === 1 ? '' : 's'}`,
    ...(interval ? [`[${interval.map(percent).join(', ')}]`] : []),
  ];
}

export function describe(name: MetricName, reading: MetricValue): string {
  if (reading.value === null) return NOTHING;
  return [formatOf(name)(reading.value), ...supportOf(name, reading)].join(' · ');
}

export function drawMetricValue(name: MetricName, reading: MetricValue): Markup {
  if (reading.value === null)
    return markup`<span class="none">${name === THEORY ? 'does not apply' : NOTHING}</span>`;
  const support = supportOf(name, reading).map(
    (part) => markup` <span class="whole">${part}</span>`,
  );
  const alarm = name === 'false_convictions' && reading.value > 0 && ' bad';
  return markup`<span class="whole${alarm}">${formatOf(name)(reading.value)}</span>${support.length > 0 && markup`<small>${support}</small>`}`;
}

/** An architecture has one colour in every figure. */
export function colorOf(architecture: Architecture): string {
  return PALETTE[Object.keys(ARCHITECTURE_LABELS).indexOf(architecture) % PALETTE.length];
}
