// The keys that a kernel's module and a game's have in common.
import { z } from 'zod';
import { quoted } from '../io/input-error.js';
import { Misfit, reading } from '../io/values.js';

export function expecting(what: string, test: (value: unknown) => boolean): z.ZodType {
  return reading((value) => {
    if (test(value)) return value;
    throw new Misfit(
      `it ${typeof value === 'function' ? '' : `is ${quoted(value)}, and `}must be ${what}`,
    );
  });
}

export function isCount(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) < 2 ** 31;
}

export function isSyncFunction(value: unknown): boolean {
  return typeof value === 'function' && !value.constructor.name.startsWith('Async');
}

export const callable = expecting('a function that is not async', isSyncFunction);

export const NAME_RULE = 'up to 40 lower-case letters, digits and hyphens, starting with a letter';

export function isModuleName(name: unknown): boolean {
  return typeof name === 'string' && /^[a-z][a-z\d-]{0,39}$/.test(name);
}

export const moduleKeys = {
  name: expecting(NAME_RULE, isModuleName),
  version: expecting('a whole number', isCount),
  options: expecting(
    'an object of defaults that JSON can hold',
    (options) => z.record(z.string(), z.json()).safeParse(options).success,
  ).optional(),
};
