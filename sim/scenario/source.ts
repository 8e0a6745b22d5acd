import { dirname, resolve } from 'node:path';
import {
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type Document,
} from 'yaml';
import { InputError, quoted, type Place } from '../../trace/input.js';

export const SCENARIO_LIMITS = { bytes: 64 * 1024, nesting: 16, aliases: 100 };

export type Path = readonly PropertyKey[];

/** A value given on the command line, in place of the file's. */
export interface Override {
  /** As the user typed it, for messages. */
  flag: string;
  key: string;
  value: string;
  /** A default: it gives way to the file, and to every other override. */
  weak?: boolean;
}

/** A scenario's text with its overrides: the data, and where each piece of it came from. */
export class Source {
  readonly data: unknown;
  private readonly lines = new LineCounter();
  private readonly document: Document;

  constructor(
    text: string,
    private readonly file: string,
    private readonly overrides: readonly Override[],
  ) {
    const at = (offset?: number): Place => this.at(offset);
    this.document = parseYaml(text, at, this.lines);
    this.data = overrides.reduce(
      (data, override) => {
        if (override.weak && !isOpen(data, override.key.split('.'))) return data;
        const place = { source: override.flag };
        const value = dataOf(
          parseYaml(override.value, () => place),
          place,
        );
        return withValue(data, override.key.split('.'), value, place);
      },
      dataOf(this.document, at()),
    );
  }

  /** The error for the value at `path`, or with `atKey` for the key that names it. */
  error(path: Path, problem: string, atKey = false): InputError {
    const subject = (atKey ? path.slice(0, -1) : path).join('.');
    return new InputError(
      this.placeOf(path, atKey),
      subject === '' ? problem : `${subject}: ${problem}`,
    );
  }

  /** A file named at `path`: relative to the scenario, or to the working folder if a flag named it. */
  resolveFile(path: Path, name: string): string {
    return this.overrideAt(path) ? resolve(name) : resolve(dirname(this.file), name);
  }

  private overrideAt(path: Path): Override | undefined {
    const dotted = `${path.join('.')}.`;
    const inFile = this.document.hasIn(path);
    return this.overrides.findLast(
      ({ key, weak }) =>
        !weak && (dotted.startsWith(`${key}.`) || (!inFile && `${key}.`.startsWith(dotted))),
    );
  }

  private placeOf(path: Path, atKey: boolean): Place {
    const override = this.overrideAt(path);
    if (override) return { source: override.flag };
    let node: unknown = this.document.contents;
    let offset = isNode(node) ? node.range?.[0] : 0;
    for (const [depth, step] of path.entries()) {
      const pair = isMap(node)
        ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
        : undefined;
      node = isSeq(node) ? node.items[Number(step)] : pair?.value;
      const marked = atKey && depth === path.length - 1 ? pair?.key : node;
      if (isNode(marked)) offset = marked.range?.[0];
    }
    return this.at(offset);
  }

  private at(offset = 0): Place {
    const { line, col } = this.lines.linePos(offset);
    return { source: this.file, line: Math.max(1, line), column: Math.max(1, col) };
  }
}

function parseYaml(
  text: string,
  at: (offset?: number) => Place,
  lineCounter?: LineCounter,
): Document {
  const document = parseDocument(text, {
    lineCounter,
    prettyErrors: false,
    merge: true,
    logLevel: 'silent',
  });
  const tooDeep = `this is nested more than ${SCENARIO_LIMITS.nesting} deep`;
  const problem = document.errors.at(0) ?? document.warnings.at(0);
  if (problem) {
    const reworded: Partial<Record<string, string>> = {
      RESOURCE_EXHAUSTION: tooDeep,
      MULTIPLE_DOCS: 'a file holds one scenario; remove this "---"',
    };
    throw new InputError(
      at(problem.pos[0]),
      reworded[problem.code] ?? `this is not valid YAML: ${problem.message}`,
    );
  }
  visit(document, {
    Collection(_, node, ancestors) {
      if (ancestors.filter(isCollection).length >= SCENARIO_LIMITS.nesting)
        throw new InputError(at(node.range?.[0]), tooDeep);
    },
    Alias(_, alias, ancestors) {
      if (ancestors.some((node) => isNode(node) && node.anchor === alias.source)) {
        throw new InputError(at(alias.range?.[0]), 'this alias is inside the value that it names');
      }
    },
  });
  return document;
}

function dataOf(document: Document, place: Place): unknown {
  try {
    return document.toJS({ maxAliasCount: SCENARIO_LIMITS.aliases });
  } catch (error) {
    throw new InputError(
      place,
      `its aliases cannot be expanded (the limit is ${SCENARIO_LIMITS.aliases}): ${(error as Error).message}`,
    );
  }
}

/** Whether `path` leads through mappings alone, to nothing. */
function isOpen(data: unknown, [step, ...rest]: string[]): boolean {
  if (data === undefined || data === null) return true;
  if (step === undefined || typeof data !== 'object' || Array.isArray(data)) return false;
  return isOpen((data as Record<string, unknown>)[step], rest);
}

/** A copy of `data` with `value` at `path`. Aliased parts are shared, so nothing is changed in place. */
function withValue(
  data: unknown,
  [step, ...rest]: string[],
  value: unknown,
  place: Place,
): unknown {
  if (step === undefined) return value;
  if (rest.length >= SCENARIO_LIMITS.nesting)
    throw new InputError(place, 'this key has too many parts');
  const isIndex = /^\d+$/.test(step);
  const parent = data ?? (isIndex ? [] : {});
  if (Array.isArray(parent)) {
    if (!isIndex || Number(step) > parent.length) {
      throw new InputError(
        place,
        `${quoted(step)} is not in this list; use an index from 0 to ${parent.length}, the last of which adds an entry`,
      );
    }
    return (parent as unknown[]).toSpliced(
      Number(step),
      1,
      withValue(parent[Number(step)], rest, value, place),
    );
  }
  if (typeof parent !== 'object')
    throw new InputError(place, `${quoted(parent)} is a single value, and has no ${quoted(step)}`);
  const entries = new Map(Object.entries(parent));
  return Object.fromEntries(entries.set(step, withValue(entries.get(step), rest, value, place)));
}
