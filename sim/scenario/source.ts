import { dirname, resolve } from 'node:path';
import type { InputError } from '../../io/input-error.js';
import { refusalAt, type ScenarioDraft, type Origin, type Path } from './draft.js';
import { isIni } from './ini.js';
import { iniDraft, isIniKey } from './myrseth.js';
import { withOverride, type Override } from './override.js';
import { yamlDraft } from './yaml.js';

export { SCENARIO_LIMITS, type Path } from './draft.js';
export type { Override };

/** A scenario's text with its overrides: the data, and where each piece of it came from. */
export class ScenarioSource {
  readonly data: unknown;
  /** What was assumed in reading the file and those that it names, for the user to see. */
  readonly notes: string[];
  private readonly draft: ScenarioDraft;
  private readonly overrides: readonly Override[];

  constructor(
    text: string,
    readonly file: string,
    overrides: readonly Override[],
  ) {
    const ini = isIni(text, file);
    this.draft = ini ? iniDraft(text, file, overrides) : yamlDraft(text, file);
    this.overrides = overrides.filter(({ key }) => !(ini && isIniKey(key)));
    this.data = this.overrides.reduce(withOverride, this.draft.data);
    this.notes = [...this.draft.notes];
  }

  /** The error for the value at `path`, or with `atKey` for the key that names it. */
  error(path: Path, problem: string, atKey = false): InputError {
    const override = this.overrideAt(path);
    const origin: Origin = override
      ? { place: { source: override.flag } }
      : this.draft.originOf(path, atKey);
    return refusalAt({ name: (atKey ? path.slice(0, -1) : path).join('.'), ...origin }, problem);
  }

  /** A file named at `path`: relative to the scenario, or to the working folder if a flag named it. */
  resolveFile(path: Path, name: string): string {
    return this.overrideAt(path) ? resolve(name) : resolve(dirname(this.file), name);
  }

  private overrideAt(path: Path): Override | undefined {
    const dotted = `${path.join('.')}.`;
    const inFile = this.draft.has(path);
    return this.overrides.findLast(
      ({ key, weak }) =>
        !weak && (dotted.startsWith(`${key}.`) || (!inFile && `${key}.`.startsWith(dotted))),
    );
  }
}
