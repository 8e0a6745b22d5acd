// What passes between a host and a machine that joins it.
import { z } from 'zod';
import { LIMITS } from '../../protocol/limits.js';
import { MOST_PROCESSES } from '../scenario/schema.js';
import { order, shardMessage } from '../shards/messages.js';

/** The greeting and its reply keep their form under this name, so that any version can refuse any other. */
export const PROTOCOL = '/scrutineer/host/1';

export const greeting = z.object({
  invitation: z.string(),
  build: z.string().max(100),
  /** How many peers the machine asks to run. */
  peers: z.int().min(1).max(LIMITS.peers).optional(),
  /** Set by a machine that has been admitted, and was cut off. */
  again: z.boolean().optional(),
});

export const reply = z.object({ refusal: z.string().optional() });

const shard = z.int().min(0).max(MOST_PROCESSES);

export const fromHost = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('welcome'),
    /** The scenario names files by their hashes. */
    scenario: z.unknown(),
    peers: z.int().min(1).max(LIMITS.peers),
    patienceMs: z.number(),
  }),
  z.object({ type: z.literal('order'), shard, order }),
  z.object({ type: z.literal('end'), interrupted: z.boolean(), problem: z.string().optional() }),
]);

export const fromJoiner = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready'), processes: shard.min(1) }),
  z.object({ type: z.literal('shard-message'), shard, message: shardMessage }),
  z.object({ type: z.literal('leave'), reason: z.string() }),
]);

export type Greeting = z.output<typeof greeting>;
export type FromHost = z.output<typeof fromHost>;
export type FromJoiner = z.output<typeof fromJoiner>;
