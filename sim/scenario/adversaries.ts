// The entries of `cheaters`, `corrupt_referees` and `network.faults`, and the `server` section.
import { z } from 'zod';
import { LIMITS } from '../../protocol/limits.js';
import {
  choice,
  keys,
  keyword,
  LENGTH,
  Misfit,
  NUMBER,
  quantity,
  quantityForm,
  RATE,
  reading,
  readQuantity,
  section,
  SHARE,
  SPEED,
  TIME,
  variants,
  whole,
} from '../../io/values.js';

export const MAX_SECONDS = 24 * 3600;
const MAX_PROXIES = 64;

/** A number of peers, or a share of them. */
export type Count = number | { share: number };

export const count = reading(
  (value): Count => {
    const isShare =
      typeof value === 'string'
        ? value.includes('%')
        : typeof value === 'number' && value > 0 && value < 1;
    if (isShare) return { share: readQuantity(value, SHARE, { min: 0, max: 1 }) };
    return readQuantity(value, NUMBER, { min: 0, max: LIMITS.peers, whole: true });
  },
  quantityForm(SHARE, { min: 0, max: LIMITS.peers }),
).default(1);

const moment = quantity(TIME, { min: 0, max: MAX_SECONDS });
const periods = { min: 0.001, max: MAX_SECONDS };
const every = reading(
  (value) => (keyword(value) === 'once' ? ('once' as const) : readQuantity(value, TIME, periods)),
  { const: 'once' },
  quantityForm(TIME, periods),
);
const factor = quantity(NUMBER, { min: 0, max: 50 });
const distance = quantity(LENGTH, { min: 0, max: 30_000 });

export const LIE_NAMES = [
  'acquit',
  'frame',
  'random',
  'lazy',
  'double-vote',
  'copy',
  'silent',
  'withhold',
] as const;
const lie = choice('lie', LIE_NAMES);

/** Of a function that a program gives to `runScenario`. */
const name = reading(
  (value) => {
    if (typeof value === 'string' && /^[\w-]{1,40}$/.test(value)) return value;
    throw new Misfit('this takes the name of your function: up to 40 letters, digits and hyphens');
  },
  { type: 'string', pattern: '^[\\w-]{1,40}$' },
);

const sustained = {
  count,
  lie: lie.optional(),
  start: moment.default(2),
  stop: moment.optional(),
  when: choice('condition', ['always', 'friendly-committee']).default('always'),
};
const sudden = { ...sustained, every: every.default(3) };

export const cheater = variants('cheat', [
  keys({
    cheat: z.literal('thrust-boost'),
    ...sustained,
    factor: factor.default(1.5),
    thruster: choice('thruster', ['main', 'bow', 'both']).default('main'),
  }),
  keys({
    cheat: z.literal(['no-gravity', 'illegal-controls', 'wall-clip', 'ghost', 'uncited']),
    ...sustained,
  }),
  keys({
    cheat: z.literal('fast-clock'),
    ...sustained,
    factor: quantity(NUMBER, { min: 1, max: 50 }).default(2),
  }),
  keys({ cheat: z.literal('drift'), ...sustained, distance: distance.default(1) }),
  keys({ cheat: z.literal('teleport'), ...sudden, distance: distance.default(20) }),
  keys({ cheat: z.literal('speed'), ...sudden, factor: factor.default(1.5) }),
  keys({
    cheat: z.literal('fake-bounce'),
    ...sudden,
    speed: quantity(SPEED, { min: 0.001, max: 1000 }).default(10),
    factor: factor.optional(),
  }),
  keys({ cheat: z.literal(['snap-turn', 'equivocate', 'undo']), ...sudden }),
  keys({
    cheat: z.literal('false-sector'),
    ...sustained,
    distance: quantity(LENGTH, { min: 0.001, max: 30_000 }).default(1000),
  }),
  keys({
    cheat: z.literal('false-update'),
    ...sustained,
    distance: quantity(LENGTH, { min: 0.001, max: 30_000 }).default(5),
  }),
  keys({
    cheat: z.literal('suppress'),
    ...sustained,
    every: every.default(6),
    duration: moment.default(3),
  }),
  keys({
    cheat: z.literal('delay'),
    ...sustained,
    delay: quantity(TIME, { min: 0.001, max: 60 }).default(2),
  }),
  keys({
    cheat: z.literal('blind-opponent'),
    ...sustained,
    victims: quantity(SHARE, { min: 0.001, max: 1 }).default(0.25),
  }),
  keys({ cheat: z.literal(['spoof', 'replay-message']), ...sustained }),
  keys({
    cheat: z.literal('flood'),
    ...sustained,
    rate: quantity(RATE, { min: 1, max: 10_000 }).default(400),
  }),
  keys({ cheat: z.literal('custom'), ...sustained, name }),
]);

export const corruptReferee = keys({
  count,
  lie: choice('lie', [...LIE_NAMES, 'custom']).default('acquit'),
  name: name.optional(),
  start: moment.default(0),
  stop: moment.optional(),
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

export const CHEAT_NAMES = cheater.options
  .flatMap(({ shape }) => [...shape.cheat.values])
  .filter((cheat) => cheat !== 'custom');
export const FAULT_NAMES = fault.options.flatMap(({ shape }) => [...shape.fault.values]);

/** An entry whose count has been worked out. */
type Counted<Entry> = Entry extends { count: Count }
  ? Omit<Entry, 'count'> & { count: number }
  : never;

export type Cheater = Counted<z.output<typeof cheater>>;
export type CorruptReferee = Counted<z.output<typeof corruptReferee>>;
export type Fault = Counted<z.output<typeof fault>>;
