// No file travels, and no path. A host names each file by its hash, and a joiner's user supplies it.
import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { InputError, onFile, quoted } from '../../trace/input.js';
import { hashOf, readBytes, withPaths } from '../scenario/files.js';
import { isModule } from '../scenario/kernels.js';
import { parseScenario } from '../scenario/load.js';
import { schema, type Scenario } from '../scenario/schema.js';

const SOURCE = "the host's scenario";
const MOST_NAMED = 5;

/** Each path becomes `HASH/NAME`. */
export function withHashes(scenario: Scenario): Scenario {
  return withPaths(scenario, (path) => `${hashOf(readBytes(path))}/${basename(path)}`);
}

/** The files that a joiner's user has named, by their hashes. Throws an InputError. */
export function allowedFiles(paths: readonly string[]): Map<string, string> {
  return new Map(
    paths.map((path) => {
      if (!onFile(path, () => statSync(path)).isFile())
        throw new InputError({ source: path }, 'this is not a file; name each file in it');
      return [hashOf(readBytes(path)), resolve(path)];
    }),
  );
}

/** What a host has sent, checked, and naming no file but `allowed` ones. Throws an InputError. */
export function scenarioFromHost(data: unknown, allowed: ReadonlyMap<string, string>): Scenario {
  // The schema alone touches no file.
  const parsed = schema.safeParse(data);
  if (!parsed.success) throw new InputError({ source: SOURCE }, parsed.error.issues[0].message);
  const missing = new Set<string>();
  const own = withPaths(parsed.data as Scenario, (name) => {
    const path = allowed.get(name.split('/')[0]);
    if (!path) missing.add(quoted(basename(name)));
    return path ?? name;
  });
  if (missing.size > 0) {
    const more = missing.size > MOST_NAMED ? ` and ${missing.size - MOST_NAMED} more` : '';
    const runs = own.referees.kernels.some(isModule) ? ". A plug-in's code is run" : '';
    throw new InputError(
      { source: SOURCE },
      `it needs ${[...missing].slice(0, MOST_NAMED).join(', ')}${more}; get the very same from the host's user, and name your copies with --allow${runs}`,
    );
  }
  const disguised = own.referees.kernels
    .filter(isModule)
    .find(({ module }) => !/\.m?js$/.test(module));
  if (disguised)
    throw new InputError(
      { source: disguised.module },
      'the host would have this run as a plug-in; if it is one, end its name in .js',
    );
  return parseScenario(JSON.stringify(own), SOURCE).scenario;
}
