import { readdirSync, statSync } from 'node:fs';
import { basename, parse } from 'node:path';
import { packageFile } from '../../backends/package-file.js';
import { InputError, onFile, readText } from '../../trace/input.js';
import { resolveScenario, type Purpose } from './resolve.js';
import { schema, type Scenario } from './schema.js';
import { SCENARIO_LIMITS, Source, type Override } from './source.js';
import { unknown } from './suggest.js';

export interface Loaded {
  scenario: Scenario;
  /** For errors that show only later, such as a backend that this machine lacks. */
  source: Source;
}

export function bundledScenarios(): string[] {
  return readdirSync(packageFile('scenarios'))
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => basename(file, '.yaml'));
}

/** Reads a scenario file, or a bundled scenario by name. Throws an InputError. */
export function loadScenario(
  fileOrName: string,
  overrides: readonly Override[] = [],
  purpose?: Purpose,
): Loaded {
  const file = locate(fileOrName);
  return parseScenario(readText(file, SCENARIO_LIMITS.bytes), file, overrides, purpose);
}

export function parseScenario(
  text: string,
  file: string,
  overrides: readonly Override[] = [],
  purpose?: Purpose,
): Loaded {
  const source = new Source(text, file, overrides);
  const parsed = schema.safeParse(source.data);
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
  const bundled = bundledScenarios();
  if (bundled.includes(fileOrName)) return packageFile('scenarios', `${fileOrName}.yaml`);
  if (/[./\\]/.test(fileOrName)) return fileOrName;
  throw new InputError(
    { source: fileOrName },
    `there is no such file, and it is an ${unknown('bundled scenario', fileOrName, bundled)}`,
  );
}
