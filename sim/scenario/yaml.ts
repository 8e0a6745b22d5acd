// Scenarios in YAML, and so in JSON.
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
import { quoted, type InputError } from '../../io/input-error.js';
import { folded, unquoted } from '../../io/spelling.js';
import {
  EMPTY,
  refusalAt,
  SCENARIO_LIMITS,
  type ScenarioDraft,
  type Origin,
  type Path,
} from './draft.js';
import { NOT_UTF8, suspicionOf, tidied } from './pasted.js';

/** What is under this key belongs to a plug-in, which may tell `Radius` from `radius`. */
const VERBATIM = 'options';
const TOO_DEEP = `this is nested more than ${SCENARIO_LIMITS.nesting} deep`;
const REWORDED: Partial<Record<string, string>> = {
  RESOURCE_EXHAUSTION: TOO_DEEP,
  MULTIPLE_DOCS: 'a file holds one scenario; remove this "---"',
  TAB_AS_INDENT: 'this line is indented with a tab, and others with spaces; use spaces',
};

export function yamlDraft(saved: string, file: string): ScenarioDraft {
  const text = withoutTabs(tidied(saved));
  const lines = new LineCounter();
  const at = (offset = 0): Origin => {
    const { line, col } = lines.linePos(offset);
    const place = { source: file, line: Math.max(1, line), column: Math.max(1, col) };
    return { place, hint: hintFor(text.split('\n')[place.line - 1]) };
  };
  const { document, data } = readYaml(text, at, [], lines);
  return {
    data: withoutSchema(data),
    notes: data === null ? [EMPTY] : doubts(),
    has: (path) => document.hasIn(path),
    originOf: (path, atKey) => at(offsetOf(document, path, atKey)),
  };

  /** What is valid, and yet may not be what was meant. */
  function doubts(): string[] {
    const notes: string[] = [];
    visit(document, {
      Scalar(_, { source, range }) {
        if (source?.includes('\ufffd'))
          notes.push(`line ${at(range?.[0]).place.line}: ${NOT_UTF8}`);
      },
      Seq(_, { flow, items, range }) {
        if (!flow || !range || !items.every(isScalar)) return;
        const written = text.slice(range[0], range[1]);
        if (!/\d,\d/.test(written) || !written.includes(', ')) return;
        notes.push(
          `line ${at(range[0]).place.line}: ${quoted(written)} is read as ${items.length} values; a decimal needs a point`,
        );
      },
    });
    return notes;
  }
}

/** `within` is where in a scenario the text belongs. */
export function readYaml(
  text: string,
  at: (offset?: number) => Origin,
  within: Path,
  lineCounter?: LineCounter,
): { document: Document; data: unknown } {
  const refusal = (problem: string, offset?: number): InputError => refusalAt(at(offset), problem);
  const document = parseDocument(text, {
    lineCounter,
    prettyErrors: false,
    merge: true,
    logLevel: 'silent',
  });
  const problem = document.errors.at(0) ?? document.warnings.at(0);
  if (problem) {
    const message = REWORDED[problem.code] ?? `this is not valid YAML: ${problem.message}`;
    throw refusal(message, problem.pos[0]);
  }
  visit(document, {
    Collection(_, node, ancestors) {
      if (ancestors.filter(isCollection).length >= SCENARIO_LIMITS.nesting)
        throw refusal(TOO_DEEP, node.range?.[0]);
    },
    Alias(_, alias, ancestors) {
      if (ancestors.some((node) => isNode(node) && node.anchor === alias.source))
        throw refusal('this alias is inside the value that it names', alias.range?.[0]);
    },
  });
  if (!within.includes(VERBATIM)) respell(document, refusal);
  try {
    return { document, data: document.toJS({ maxAliasCount: SCENARIO_LIMITS.aliases }) };
  } catch (error) {
    throw refusal(
      `its aliases cannot be expanded (the limit is ${SCENARIO_LIMITS.aliases}): ${(error as Error).message}`,
    );
  }
}

/** Puts keys in lower case, and takes curly quotes for quotes. */
function respell(
  document: Document,
  refusal: (problem: string, offset?: number) => InputError,
): void {
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key) || typeof key.value !== 'string') continue;
        key.value = folded(unquoted(key.value));
        if (seen.has(key.value))
          throw refusal(`the key ${quoted(key.value)} is given twice`, key.range?.[0]);
        seen.add(key.value);
      }
    },
    Pair: (_, { key }) => (isScalar(key) && key.value === VERBATIM ? visit.SKIP : undefined),
    Scalar(_, node) {
      if (node.type === 'PLAIN' && typeof node.value === 'string')
        node.value = unquoted(node.value);
    },
  });
}

/** A tab's width matters only beside lines that are indented with spaces. */
function withoutTabs(text: string): string {
  if (/^ +[^\s#]/m.test(text)) return text;
  return text.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
}

/** `$schema` is for editors. */
function withoutSchema(data: unknown): unknown {
  if (typeof data !== 'object' || data === null || !('$schema' in data)) return data;
  return Object.fromEntries(Object.entries(data).filter(([key]) => key !== '$schema'));
}

function hintFor(line = ''): string | undefined {
  if (/^[\s-]*\w{2,}(:[^\s/\\]|：|\s*=[^=])/.test(line))
    return 'write key: value, with a colon and a space';
  return suspicionOf(line);
}

function offsetOf(document: Document, path: Path, atKey: boolean): number | undefined {
  let node: unknown = document.contents;
  let offset = isNode(node) ? node.range?.[0] : 0;
  for (const [depth, step] of path.entries()) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
      : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marked = atKey && depth === path.length - 1 ? pair?.key : node;
    if (isNode(marked)) offset = marked.range?.[0];
  }
  return offset;
}
