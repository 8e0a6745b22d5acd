// Tells which of a folder's skipped files may be movement all the same.
import { existsSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { APPLE_DOUBLE, CHECK_FILES, hasMovementExtension, isCheckOutput, PROSE } from './folder.js';
import { InputError } from '../io/input-error.js';
import { readBlocks } from './text/blocks.js';

const ARCHIVE = /\.(gz|bz2|xz|zst|lz4|br|zip|tar|tgz|7z|rar)$/i;
/** Pictures, documents, settings, code, and what file managers leave. */
const NO_LOG =
  /\.(png|jpe?g|gif|webp|svg|mp4|webm|pdf|docx?|html?|md|json|ya?ml|toml|[cm]?[jt]s|py|ipynb|sh)$|^(\.DS_Store|Thumbs\.db)$/i;
/** How the tables that `run` and `sweep` write begin. A user's log may have the same name. */
const OWN_OUTPUT = new Map([
  ['events.jsonl', /^\{"t_s":[^,]+,"event":"\w+","peer":/],
  ['journal.jsonl', /^\{"format":\d+,"key":/],
  ['runs.csv', /^"?scenario"?,/],
  ['sweep.csv', /^"?scenario"?,/],
]);
const NUMBER = /(?<![\w.])\d+(\.\d+)?(?!\.?\d)/g;
const AXES = /(\b|_|pos)x\b.*(\b|_|pos)[yz]\b/i;
/** A README may show fewer rows than this as an example. */
const LEAST_ROWS = 5;

/** Why a file in which no movement was recognised may hold some. Undefined if nothing suggests it. */
export function signOfMovement(path: string): string | undefined {
  const name = basename(path);
  if (name.startsWith(APPLE_DOUBLE) || NO_LOG.test(name)) return undefined;
  if (!existsSync(path)) return 'this is a link to nothing';
  if (!statSync(path).isFile()) return undefined;
  if (ARCHIVE.test(name)) return 'this is compressed or an archive, and may hold logs';
  try {
    if (isOwnOutput(path)) return undefined;
    if (hasMovementExtension(name) && !PROSE.test(name))
      return 'this is named as movement, and none is recognised in it';
    return hasRowsOfNumbers(path) ? 'this has rows of numbers that may be movement' : undefined;
  } catch (error) {
    if (error instanceof InputError) return error.problem;
    throw error;
  }
}

function isOwnOutput(path: string): boolean {
  const name = basename(path);
  if (name === CHECK_FILES.csv) return isCheckOutput(path);
  const [{ text }] = readBlocks(path);
  const head = OWN_OUTPUT.get(name);
  return head !== undefined && (text === '' || head.test(text));
}

/** Lines of three numbers, anywhere in the file. Whole numbers count once axes have been named. */
function hasRowsOfNumbers(path: string): boolean {
  let [rows, axesNamed] = [0, false];
  for (const { text } of readBlocks(path)) {
    for (const line of text.split('\n')) {
      axesNamed ||= AXES.test(line.slice(0, 1000));
      const numbers = line.match(NUMBER) ?? [];
      const fractional = numbers.some((number) => number.includes('.'));
      if (numbers.length >= 3 && (axesNamed || fractional) && ++rows >= LEAST_ROWS) return true;
    }
  }
  return false;
}
