import { readdirSync, statSync } from 'node:fs';
import { parse } from 'node:path';
import { packageFile } from '../../io/package-file.js';
import { InputError } from '../../io/input-error.js';
import { onFile, readText } from '../../io/files.js';
import { refuseStrayKeys } from './game.js';
import { resolveScenario, type ScenarioUse } from './resolve.js';
import { schemaFor, type Scenario } from './schema.js';
import { SCENARIO_LIMITS, ScenarioSource, type Override } from './source.js';
import { unknown } from '../../io/suggest.js';

export interface Loaded {
  scenario: Scenario;
  /** For errors that show only later, such as a backend that this machine lacks. */
  source: ScenarioSource;
}

/** The path of each bundled scenario, by its name. */
export function bundledFiles(): Map<string, string> {
  return new Map(
    readdirSync(packageFile('scenarios'))
      .filter((file) => /\.(yaml|ini)$/.test(file))
      .map((file) => [parse(file).name, packageFile('scenarios', file)]),
  );
}

export function bundledScenarios(): string[] {
  return [...bundledFiles().keys()];
}

/** Reads a scenario file, or a bundled scenario by name. Throws an InputError. */
export function loadScenario(
  fileOrName: string,
  overrides: readonly Override[] = [],
  purpose?: ScenarioUse,
): Loaded {
  const file = locate(fileOrName);
  return parseScenario(readText(file, SCENARIO_LIMITS.bytes), file, overrides, purpose);
}

export function parseScenario(
  text: string,
  file: string,
  overrides: readonly Override[] = [],
  purpose?: ScenarioUse,
): Loaded {
  const source = new ScenarioSource(text, file, overrides);
  refuseStrayKeys(source.data, source);
  const parsed = schemaFor(source.data).safeParse(source.data);
  if (parsed.success)
    return { scenario: resolveScenario(parsed.data, source, parse(file).name, purpose), source };

  // A mistyped key often explains the other complaints, so it goes first.
  const { issues } = parsed.error;
  const mistyped = issues.find((issue) => issue.code === 'unrecognized_keys');
  if (mistyped) throw source.error([...mistyped.path, mistyped.keys[0]], mistyped.message, true);
  throw source.error(issues[0].path, issues[0].message);
}

function locate(fileOrName: string): string {
  if (onFile(fileOrName, () => statSync(fileOrName, { throwIfNoEntry: false }))?.isFile())
    return fileOrName;
  const bundled = bundledFiles().get(fileOrName);
  if (bundled) return bundled;
  if (/[./\\]/.test(fileOrName)) return fileOrName;
  throw new InputError(
    { source: fileOrName },
    `there is no such file, and it is an ${unknown('bundled scenario', fileOrName, bundledScenarios())}`,
  );
}
