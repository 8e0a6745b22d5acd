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
export interface ScenarioDraft {
  data: unknown;
  /** What was assumed in reading it. */
  notes: string[];
  has(path: Path): boolean;
  /** Of the value at `path`, or with `atKey` of the key that names it. */
  originOf(path: Path, atKey: boolean): Origin;
}

/** What a check of a scenario reports to. */
export interface Diagnostics {
  /** What was assumed in reading the file and those that it names, for the user to see. */
  notes: string[];
  /** The error for the value at `path`. */
  error(path: Path, problem: string): InputError;
}

export function refusalAt({ place, name, hint }: Origin, problem: string): InputError {
  return new InputError(place, `${name ? `${name}: ` : ''}${problem}${hint ? ` (${hint})` : ''}`);
}
