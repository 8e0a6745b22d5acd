import { InputError, quoted, type Place } from '../../io/input-error.js';
import { SCENARIO_LIMITS } from './draft.js';
import { readYaml } from './yaml.js';

/** A value given on the command line, in place of the file's. */
export interface Override {
  /** As the user typed it, for messages. */
  flag: string;
  key: string;
  value: string;
  /** A default: it gives way to the file, and to every other override. */
  weak?: boolean;
}

export function valueOf({ flag, key, value }: Override): unknown {
  return readYaml(value, () => ({ place: { source: flag } }), key.split('.')).data;
}

export function withOverride(data: unknown, override: Override): unknown {
  const path = override.key.split('.');
  if (override.weak && !isOpen(data, path)) return data;
  return withValue(data, path, valueOf(override), { source: override.flag });
}

/** Whether `path` leads through mappings alone, to nothing. */
function isOpen(data: unknown, [step, ...rest]: string[]): boolean {
  if (data === undefined || data === null) return true;
  if (step === undefined || typeof data !== 'object' || Array.isArray(data)) return false;
  return isOpen((data as Record<string, unknown>)[step], rest);
}

/** A copy of `data` with `value` at `path`. Aliased parts are shared, so nothing is changed in place. */
function withValue(
  data: unknown,
  [step, ...rest]: string[],
  value: unknown,
  place: Place,
): unknown {
  if (step === undefined) return value;
  if (rest.length >= SCENARIO_LIMITS.nesting)
    throw new InputError(place, 'this key has too many parts');
  const isIndex = /^\d+$/.test(step);
  const parent = data ?? (isIndex ? [] : {});
  if (Array.isArray(parent)) {
    if (!isIndex || Number(step) > parent.length) {
      throw new InputError(
        place,
        `${quoted(step)} is not in this list; use an index from 0 to ${parent.length}, the last of which adds an entry`,
      );
    }
    return (parent as unknown[]).toSpliced(
      Number(step),
      1,
      withValue(parent[Number(step)], rest, value, place),
    );
  }
  if (typeof parent !== 'object')
    throw new InputError(place, `${quoted(parent)} is a single value, and has no ${quoted(step)}`);
  const entries = new Map(Object.entries(parent));
  return Object.fromEntries(entries.set(step, withValue(entries.get(step), rest, value, place)));
}
