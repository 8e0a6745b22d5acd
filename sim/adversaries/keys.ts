// The readers of the scenario keys that cheats, lies and faults have in common.
import {
  keyword,
  Misfit,
  NUMBER,
  quantity,
  quantityForm,
  reading,
  readQuantity,
  readSwitch,
  SHARE,
  TIME,
} from '../../io/values.js';
import { MAX_SECONDS } from '../../games/settings.js';
import { LIMITS } from '../../protocol/limits.js';

/** A number of peers, or a share of them. */
export type Count = number | { share: number };

/** An entry whose count has been worked out. */
export type Counted<Entry> = Entry extends { count: Count }
  ? Omit<Entry, 'count'> & { count: number }
  : never;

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

export const toggle = reading(readSwitch, { type: 'boolean' });
export const moment = quantity(TIME, { min: 0, max: MAX_SECONDS });
const periods = { min: 0.001, max: MAX_SECONDS };
export const every = reading(
  (value) => (keyword(value) === 'once' ? ('once' as const) : readQuantity(value, TIME, periods)),
  { const: 'once' },
  quantityForm(TIME, periods),
);

/** The name of a function that a program gives to `runScenario`. */
export const name = reading(
  (value) => {
    if (typeof value === 'string' && /^[\w-]{1,40}$/.test(value)) return value;
    throw new Misfit('this takes the name of your function: up to 40 letters, digits and hyphens');
  },
  { type: 'string', pattern: '^[\\w-]{1,40}$' },
);
