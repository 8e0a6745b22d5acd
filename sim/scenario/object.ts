import { InputError, quoted } from '../../io/input-error.js';
import { parseScenario } from './load.js';
import type { Scenario } from './schema.js';
import type { Override } from './source.js';

/** Values from a program, by dotted key, as `--set` would give them. */
export function overridesOf(values: Record<string, unknown>, flag: string): Override[] {
  return Object.entries(values).map(([key, value]) => ({ flag, key, value: jsonOf(value, flag) }));
}

/** A scenario from what its file would hold. Paths are relative to the working folder. */
export function scenarioFrom(data: unknown, overrides: readonly Override[] = []): Scenario {
  const source = 'scenario';
  if (data instanceof URL)
    throw new InputError({ source }, 'give a file by its path, as from fileURLToPath(url)');
  try {
    return parseScenario(jsonOf(data, source), source, overrides).scenario;
  } catch (error) {
    // A line and a column in text that the user never saw would only mislead.
    if (error instanceof InputError && error.place.source === source)
      throw new InputError({ source }, error.problem);
    throw error;
  }
}

/** JSON would drop a function, and make NaN null, and either would then read as "the default". */
function jsonOf(data: unknown, source: string): string {
  const text = JSON.stringify(data, (key, value: unknown) => {
    const infinite = typeof value === 'number' && !Number.isFinite(value);
    if (!infinite && !['function', 'bigint', 'symbol'].includes(typeof value)) return value;
    throw new InputError(
      { source },
      `${key ? quoted(key) : 'a value'} is ${infinite ? value : `a ${typeof value}`}; a scenario holds only text, finite numbers, lists and keys`,
    );
  }) as string | undefined;
  return text ?? '';
}
