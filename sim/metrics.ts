/** docs/metrics.md defines each. A rate with nothing to count is null, never 0 or 1. */
export const METRIC_NAMES = [
  'cheaters',
  'detection_rate',
  'liars',
  'liar_detection_rate',
  'false_convictions',
  'false_suspicions',
  'suspicion_rate',
  'dropped_messages',
  'cheating_batches',
  'batch_detection_rate',
  'predicted_batch_detection_rate',
  'audited_share',
  'shed_share',
  'vote_agreement',
  'verdict_agreement',
  'detection_p50_s',
  'detection_p95_s',
  'update_delay_p50_s',
  'update_delay_p95_s',
  'bytes_per_peer_per_s',
  'busiest_node_bytes_per_s',
  'busiest_node_samples_per_s',
] as const;

export type MetricName = (typeof METRIC_NAMES)[number];
export type Metrics = Record<MetricName, number | null>;

export function rate(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

/** How often each delay was seen, to the millisecond. */
export class Histogram {
  readonly counts = new Map<number, number>();
  private total = 0;

  add(ms: number, count = 1): void {
    const bin = Math.round(ms);
    this.counts.set(bin, (this.counts.get(bin) ?? 0) + count);
    this.total += count;
  }

  /** In seconds: the least delay that `percent` of them do not exceed (the nearest rank). */
  percentile(percent: number): number | null {
    let seen = 0;
    for (const [ms, count] of [...this.counts].sort(([a], [b]) => a - b)) {
      seen += count;
      if (100 * seen >= percent * this.total) return ms / 1000;
    }
    return null;
  }
}
