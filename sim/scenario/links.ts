// The keys that say what each node's link can carry.
import type { z } from 'zod';
import {
  BIT_RATE,
  keys,
  NUMBER,
  quantity,
  quantityOr,
  section,
  share,
  TIME,
} from '../../io/values.js';
import { MAX_LATENCY_MS } from '../../logs/latencies.js';
import { count, type Counted } from '../adversaries/keys.js';

export const DELAYS = { min: 0, max: MAX_LATENCY_MS / 1000 };
export const BIT_RATES = { min: 1000, max: 1e12 };
export const QUEUES = { min: 0.001, max: 10 };
export const DEFAULT_QUEUE_S = 0.25;

const bitRate = quantityOr(
  'unlimited',
  'a bandwidth; give one such as 5 Mbit/s',
  BIT_RATE,
  BIT_RATES,
);

export const bandwidth = section({
  up: bitRate.default('unlimited'),
  down: bitRate.default('unlimited'),
});
export const queue = quantity(TIME, QUEUES);
export const lossBurst = quantity(NUMBER, { min: 1, max: 1000 });

/** An entry of `network.links`. What it leaves out is as `network` has it. */
export const linkClass = keys({
  count,
  bandwidth: keys({ up: bitRate.optional(), down: bitRate.optional() }).optional(),
  queue: queue.optional(),
  latency: quantity(TIME, DELAYS).optional(),
  jitter: quantity(TIME, DELAYS).optional(),
  loss: share.optional(),
  loss_burst: lossBurst.optional(),
});

export type Bandwidth = z.output<typeof bandwidth>;
export type LinkClass = Counted<z.output<typeof linkClass>>;
