/**
 * Every metric, and how it pools over runs; docs/metrics.md defines each. A `count` is summed. A
 * `mean` is a ratio of sums, and a `rate` is one that is a share of trials.
 * A percentile is of all runs' delays together.
 */
export const METRICS = {
  cheaters: 'count',
  detection_rate: 'rate',
  liars: 'count',
  liar_detection_rate: 'rate',
  false_convictions: 'count',
  false_suspicions: 'count',
  suspicion_rate: 'rate',
  dropped_messages: 'count',
  cheating_batches: 'count',
  batch_detection_rate: 'rate',
  predicted_batch_detection_rate: 'mean',
  audited_share: 'rate',
  shed_share: 'rate',
  vote_agreement: 'rate',
  verdict_agreement: 'rate',
  detection_p50_s: { of: 'detection', percent: 50 },
  detection_p95_s: { of: 'detection', percent: 95 },
  cheater_targets: 'mean',
  honest_targets: 'mean',
  cheating_gain: 'mean',
  update_delay_p50_s: { of: 'update', percent: 50 },
  update_delay_p95_s: { of: 'update', percent: 95 },
  timely_share: 'rate',
  input_delay_mean_s: 'mean',
  bytes_per_peer_per_s: 'mean',
  busiest_node_bytes_per_s: 'mean',
  busiest_node_samples_per_s: 'mean',
  contacts: 'count',
  busiest_node_signatures_per_s: 'mean',
  proof_bytes_per_peer_per_s: 'mean',
  lobby_bytes_per_peer: 'mean',
  seat_delay_mean_s: 'mean',
  abstentions_per_segment: 'mean',
  corrupt_committee_share: 'rate',
} as const;

export type MetricName = keyof typeof METRICS;
export const METRIC_NAMES = Object.keys(METRICS) as MetricName[];

/** One with nothing to count is null, never 0 or 1. */
export type Metrics = Record<MetricName, number | null>;

type Named<Kind> = {
  [Name in MetricName]: (typeof METRICS)[Name] extends Kind ? Name : never;
}[MetricName];
export type RateName = Named<'rate'>;
export const RATE_NAMES = METRIC_NAMES.filter((name): name is RateName => METRICS[name] === 'rate');

/** What one trial of each rate is. */
export const TRIALS: Record<RateName, string> = {
  detection_rate: 'cheater',
  liar_detection_rate: 'liar',
  suspicion_rate: 'peer',
  batch_detection_rate: 'segment',
  audited_share: 'segment',
  shed_share: 'vote',
  vote_agreement: 'audit',
  verdict_agreement: 'pair',
  timely_share: 'tick',
  corrupt_committee_share: 'segment',
};

export interface Fraction {
  part: number;
  whole: number;
  /** The most independent trials that `whole` can stand for, where that is fewer. */
  trials?: number;
}

/** What one match adds to the metrics. It is plain data, so it can be stored and sent. */
export interface Measures {
  counts: Record<Named<'count'>, number>;
  /** Null where the metric does not apply, and then it applies to no pool with this run in it. */
  fractions: Record<Named<'rate' | 'mean'>, Fraction | null>;
  /** How often each delay was seen, in ms. */
  delays: Record<'detection' | 'update', [ms: number, count: number][]>;
}
