// No file travels, and no path. A host names each file by its hash, and a joiner's user supplies it.
import { basename } from 'node:path';
import { filesOfGame } from '../../games/plug-ins/load-game.js';
import { InputError, quoted } from '../../io/input-error.js';
import { checkRunnable, receivedScenario, type AllowedFiles } from '../scenario/allowed.js';
import { hashOf, plugInPaths, readBytes, withPaths } from '../scenario/files.js';
import { gameFileOf } from '../scenario/game.js';
import { parseScenario } from '../scenario/load.js';
import type { Scenario } from '../scenario/schema.js';

const SOURCE = "the host's scenario";
const MOST_NAMED = 5;

/** Each path becomes `HASH/NAME`, and a game's `HASH/HASH/NAME`, whose second hash is of its imports. */
export function withHashes(scenario: Scenario): Scenario {
  return withPaths(scenario, (path) => {
    const imports = path === gameFileOf(scenario) ? [hashOfImports(path)] : [];
    return [hashOf(readBytes(path)), ...imports, basename(path)].join('/');
  });
}

function hashOfImports(module: string): string {
  return hashOf(
    filesOfGame(module)
      .map((file) => hashOf(readBytes(file)))
      .join(),
  );
}

/** What a host has sent, checked, and naming no file but `allowed` ones. Throws an InputError. */
export function scenarioFromHost(data: unknown, allowed: AllowedFiles): Scenario {
  const missing = new Set<string>();
  const offered = receivedScenario(data, SOURCE);
  const own = withPaths(offered, (name) => {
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
  const game = gameFileOf(own);
  if (game && hashOfImports(game) !== gameFileOf(offered)!.split('/')[1])
    throw new InputError(
      { source: game },
      "a file that this imports is not the host's; get the very same",
    );
  return parseScenario(JSON.stringify(own), SOURCE).scenario;
}
