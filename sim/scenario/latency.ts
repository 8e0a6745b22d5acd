// The keys that name a table of latencies, and say what its numbers are.
import { readLatencies, type LatencyMatrix } from '../../logs/latencies.js';
import type { Parsed } from './schema.js';
import type { ScenarioSource } from './source.js';

type Latency = Pick<Parsed['network'], 'latency' | 'latency_kind'>;

/** Undefined where the latency is one time for all. */
export function latencyTable({ latency, latency_kind: kind }: Latency): LatencyMatrix | undefined {
  return typeof latency === 'string' ? readLatencies(latency, kind) : undefined;
}

/** Reads the table now, so that a faulty one is refused at once, and records what it was taken for. */
export function resolveLatency(
  { latency, latency_kind: given }: Latency,
  source: ScenarioSource,
  file: (name: string) => string,
): Latency {
  if (typeof latency === 'string') {
    const path = file(latency);
    const { kind, assumption } = readLatencies(path, given);
    source.notes.push(assumption);
    return { latency: path, latency_kind: kind };
  }
  if (given !== 'round-trip') return { latency };
  throw source.error(
    ['network', 'latency_kind'],
    'this is for a table, and a time in network.latency is always one way; give half the round trip there',
  );
}
