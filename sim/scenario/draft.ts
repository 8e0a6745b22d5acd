import { InputError, type Place } from '../../io/input-error.js';

export const SCENARIO_LIMITS = { bytes: 64 * 1024, nesting: 16, aliases: 100 };

export const EMPTY = 'the scenario is empty, so every key has its default';

export type Path = readonly PropertyKey[];

/** Where a value was written. */
export interface Origin {
  place: Place;
  /** What the file calls it, if not by its path. */
  name?: string;
  /** A likely cause of any trouble there. */
  hint?: string;
}

/** What a file of any format says, in the keys of a scenario, and not yet checked. */
export interface Draft {
  data: unknown;
  /** What was assumed in reading it. */
  notes: string[];
  has(path: Path): boolean;
  /** Of the value at `path`, or with `atKey` of the key that names it. */
  originOf(path: Path, atKey: boolean): Origin;
}

export function refusalAt({ place, name, hint }: Origin, problem: string): InputError {
  return new InputError(place, `${name ? `${name}: ` : ''}${problem}${hint ? ` (${hint})` : ''}`);
}
