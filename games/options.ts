import { InputError, quoted } from '../io/input-error.js';
import { unknown } from '../io/suggest.js';

export type Options = Record<string, unknown>;

/** The defaults with `given` in their place, in the defaults' order. Throws an InputError. */
export function withDefaults(file: string, defaults: Options, given: unknown): Options {
  const refuse = (problem: string): never => {
    throw new InputError({ source: file }, problem);
  };
  if (kindOf(given) !== 'object') refuse(`options are keys and values, not ${quoted(given)}`);
  const known = Object.keys(defaults);
  const set = withoutUndefined(given as Options);
  for (const [key, value] of Object.entries(set)) {
    if (known.length === 0) refuse(`it takes no options, and was given ${quoted(key)}`);
    if (!known.includes(key)) refuse(unknown('option', key, known));
    if (!resembles(value, defaults[key])) {
      refuse(
        `the option ${quoted(key)} is ${quoted(value)}; give a value like its default, ${quoted(defaults[key])}`,
      );
    }
  }
  return { ...defaults, ...set };
}

/** In a program, a key that is undefined is a key left out. */
export function withoutUndefined(values: object): Options {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
}

function kindOf(value: unknown): string {
  return value === null ? 'null' : Array.isArray(value) ? 'list' : typeof value;
}

/** So that `20 m/s`, which is text, never reaches arithmetic. A default of null allows anything. */
function resembles(value: unknown, model: unknown): boolean {
  if (model === null || model === undefined) return true;
  if (kindOf(value) !== kindOf(model)) return false;
  if (!Array.isArray(value) || !Array.isArray(model)) return true;
  return value.every((item, i) => resembles(item, model[Math.min(i, model.length - 1)]));
}
