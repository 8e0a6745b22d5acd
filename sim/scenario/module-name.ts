import { keyword } from '../../io/values.js';

export const RACE = 'race';

/** The module that a scenario's data names, before anything else in it is checked. */
export function moduleIn(data: unknown): string | undefined {
  const module = valueAt(data, ['game', 'module']);
  return typeof module === 'string' && keyword(module) !== RACE ? module : undefined;
}

export function valueAt(data: unknown, path: readonly string[]): unknown {
  return path.reduce((value, key) => (value as Record<string, unknown> | null)?.[key], data);
}
