// What passes between a coordinator and a shard (the peers of one process). It is all plain data.
import { z } from 'zod';
import { endpointOf } from '../../net/libp2p/address.js';
import { TRAFFIC_KINDS } from '../../net/traffic.js';
import type { Bytes } from '../../protocol/crypto.js';
import { LIMITS } from '../../protocol/limits.js';
import { ARCHITECTURES } from '../baselines/architectures.js';
import type { SentNote } from './chains.js';

const bytes = z.custom<Bytes>((value) => value instanceof Uint8Array);
const index = z
  .int()
  .min(0)
  .max(2 * LIMITS.peers);
const addresses = z.array(z.tuple([index, z.string().refine(endpointOf)]));
/** Both ends are one build, so a note goes as it is, whatever its kind. */
const note = z.custom<SentNote>(
  (value) => typeof (value as Partial<SentNote> | null)?.what === 'string',
);

/** Listed in the order in which they are sent. Those from `listen` on come again for each baseline. */
export const order = z.discriminatedUnion('type', [
  z.object({ type: z.literal('apply'), peers: z.array(index) }),
  z.object({ type: z.literal('reveal'), applications: z.array(bytes) }),
  z.object({ type: z.literal('seal'), links: z.array(bytes) }),
  z.object({
    type: z.literal('listen'),
    architecture: z.enum(ARCHITECTURES),
    /** Whether the shard runs the baseline's server and proxies too. */
    trusted: z.boolean(),
  }),
  z.object({ type: z.literal('introduce'), addresses }),
  z.object({ type: z.literal('connect') }),
  /** `originMs` is by `machineMs`. */
  z.object({ type: z.literal('start'), originMs: z.number() }),
  /** Sent whenever a shard is lost. These nodes are no longer in the match. */
  z.object({ type: z.literal('forget'), nodes: z.array(index) }),
  z.object({ type: z.literal('stop') }),
]);

const report = z.object({
  type: z.literal('report'),
  // What has happened since the last report.
  notes: z.array(z.tuple([index, note, z.number()])),
  misbehaviours: z.array(
    z.object({
      kind: z.enum(['cheat', 'lie', 'mischief']),
      peer: index,
      what: z.string(),
      atMs: z.number(),
      segment: z.int().optional(),
    }),
  ),
  // Totals and the present state.
  elapsedMs: z.number(),
  load: z.object({
    worstLagMs: z.number(),
    busyShare: z.number(),
    missedDials: z.int().optional(),
    silences: z.int().optional(),
  }),
  quiet: z.boolean(),
  backend: z.string(),
  traffic: z.object({
    byNode: z.array(z.number()),
    byKind: z.record(z.enum(TRAFFIC_KINDS), z.number()),
    uploaded: z.array(z.number()),
    overflowed: z.object({ up: z.array(z.number()), down: z.array(z.number()) }),
  }),
  packets: z.record(z.string(), z.number()),
  logs: z.array(
    z.tuple([
      index,
      z.object({
        lastTick: z.int(),
        contacts: z.int(),
        targetsReached: z.int(),
        arrivals: z.array(z.int()),
      }),
    ]),
  ),
});

/** Each order is answered under its own name. */
export const shardMessage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('apply'), applications: z.array(bytes) }),
  z.object({ type: z.literal('reveal'), links: z.array(bytes) }),
  z.object({ type: z.literal('seal'), matchId: bytes }),
  z.object({ type: z.literal('listen'), addresses }),
  z.object({ type: z.literal('introduce') }),
  z.object({ type: z.literal('connect'), problem: z.string().optional() }),
  z.object({ type: z.literal('start') }),
  z.object({ type: z.literal('forget') }),
  z.object({ type: z.literal('stop') }),
  report,
  /** The next page of a chain of the podium. All come before the first report that names the chain. */
  z.object({ type: z.literal('page'), chain: z.int(), page: bytes }),
  /** The shard is still at work on an order. */
  z.object({ type: z.literal('busy') }),
  z.object({ type: z.literal('warning'), message: z.string() }),
  /** The shard's process has ended. Its parent sends this. */
  z.object({ type: z.literal('ended'), why: z.string() }),
  /** With a `place` the failure is the user's mistake. Without one it is a bug. */
  z.object({
    type: z.literal('failure'),
    problem: z.string(),
    place: z
      .object({ source: z.string(), line: z.int().optional(), column: z.int().optional() })
      .optional(),
  }),
]);

export type Order = z.output<typeof order>;
export type ShardMessage = z.output<typeof shardMessage>;
export type Report = z.output<typeof report>;
export type Answer<Type extends Order['type'] = Order['type']> = Extract<
  ShardMessage,
  { type: Type }
>;

/** A shard, wherever it runs. */
export interface Port {
  submit(order: Order): void;
  close(): Promise<void>;
}
