// A scenario from another machine may run only the plug-ins that this machine's user has allowed.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { onFile } from '../../io/files.js';
import { InputError } from '../../io/input-error.js';
import { hashOf, readBytes } from './files.js';
import { withoutRaceKeys } from './game.js';
import { moduleIn } from './module-name.js';
import { schemaFor, type RaceScenario, type Scenario } from './schema.js';

/** The paths that were given to `--allow`, by the hashes of their contents. */
export type AllowedFiles = ReadonlyMap<string, string>;

/** Throws an InputError. */
export function allowedFiles(paths: readonly string[]): AllowedFiles {
  return new Map(
    paths.map((path) => {
      if (!onFile(path, () => statSync(path)).isFile())
        throw new InputError({ source: path }, 'this is not a file; name each file in it');
      return [hashOf(readBytes(path)), resolve(path)];
    }),
  );
}

/**
 * Gives every path the form in which `withPaths` finds it, and touches no file. A plug-in that is
 * written as a bare string would otherwise be missed. Throws an InputError.
 */
export function receivedScenario(data: unknown, source: string): Scenario {
  const parsed = schemaFor(data).safeParse(data);
  if (!parsed.success) throw new InputError({ source }, parsed.error.issues[0].message);
  const scenario = parsed.data as RaceScenario;
  return moduleIn(data) === undefined ? scenario : withoutRaceKeys(scenario, parsed.data.game);
}

/** A file that was allowed as data must not be run. Throws an InputError. */
export function checkRunnable(allowedPath: string): void {
  if (/\.m?js$/.test(allowedPath)) return;
  throw new InputError(
    { source: allowedPath },
    'the other machine would have this run as a plug-in; if it is one, end its name in .js',
  );
}
