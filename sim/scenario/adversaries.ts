// The entries of `corrupt_referees` and `network.faults`, and the `server` section.
import { z } from 'zod';
import { choice, keys, NUMBER, quantity, section, TIME, variants, whole } from '../../io/values.js';
import { count, moment, name, toggle, type Counted } from '../adversaries/keys.js';
import { LIE_NAMES } from '../adversaries/lies.js';
import { bandwidth } from './links.js';

const MAX_PROXIES = 64;
const MAX_CORES = 1024;

export const corruptReferee = keys({
  count,
  lie: choice('lie', [...LIE_NAMES, 'custom']).default('acquit'),
  name: name.optional(),
  start: moment.default(0),
  stop: moment.optional(),
  relay: toggle.optional(),
}).refine(({ lie, name }) => (lie === 'custom') === (name !== undefined), {
  error: '"lie: custom" needs the "name" of your function, and no other lie takes one',
});

const span = { start: moment.default(5), duration: moment.default(5) };
const striking = { count, ...span };

/** The trusted node of each baseline. */
export const server = section({
  proxies: whole(0, MAX_PROXIES).default(0),
  lie: choice('lie', ['none', 'acquit', 'frame']).default('none'),
  crash: keys(span).optional(),
  bandwidth,
  cores: whole(1, MAX_CORES).default(1),
});

export const fault = variants('fault', [
  keys({ fault: z.literal(['stall', 'partition', 'crash']), ...striking }),
  keys({
    fault: z.literal('clock-skew'),
    ...striking,
    offset: quantity(TIME, { min: -60, max: 60 }).default(1),
  }),
  keys({
    fault: z.literal('clock-drift'),
    ...striking,
    factor: quantity(NUMBER, { min: 0.5, max: 2 }).default(1.1),
  }),
]);

export const FAULT_NAMES = fault.options.flatMap(({ shape }) => [...shape.fault.values]);

export type CorruptReferee = Counted<z.output<typeof corruptReferee>>;
export type Fault = Counted<z.output<typeof fault>>;
