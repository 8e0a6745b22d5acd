// No file travels, and no path. A host names each file by its hash, and a joiner's user supplies it.
import { basename } from 'node:path';
import { InputError, quoted } from '../../io/input-error.js';
import {
  checkRunnable,
  plugInPaths,
  receivedScenario,
  type AllowedFiles,
} from '../scenario/allowed.js';
import { hashOf, readBytes, withPaths } from '../scenario/files.js';
import { parseScenario } from '../scenario/load.js';
import type { Scenario } from '../scenario/schema.js';

const SOURCE = "the host's scenario";
const MOST_NAMED = 5;

/** Each path becomes `HASH/NAME`. */
export function withHashes(scenario: Scenario): Scenario {
  return withPaths(scenario, (path) => `${hashOf(readBytes(path))}/${basename(path)}`);
}

/** What a host has sent, checked, and naming no file but `allowed` ones. Throws an InputError. */
export function scenarioFromHost(data: unknown, allowed: AllowedFiles): Scenario {
  const missing = new Set<string>();
  const own = withPaths(receivedScenario(data, SOURCE), (name) => {
    const path = allowed.get(name.split('/')[0]);
    if (!path) missing.add(quoted(basename(name)));
    return path ?? name;
  });
  if (missing.size > 0) {
    const more = missing.size > MOST_NAMED ? ` and ${missing.size - MOST_NAMED} more` : '';
    const runs = plugInPaths(own).length > 0 ? ". A plug-in's code is run" : '';
    throw new InputError(
      { source: SOURCE },
      `it needs ${[...missing].slice(0, MOST_NAMED).join(', ')}${more}; get the very same from the host's user, and name your copies with --allow${runs}`,
    );
  }
  plugInPaths(own).forEach(checkRunnable);
  return parseScenario(JSON.stringify(own), SOURCE).scenario;
}
