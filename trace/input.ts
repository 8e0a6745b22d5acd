import { readFileSync, statSync } from 'node:fs';

/** Where in the user's input something is: a file or a flag, and a position in it if it has one. */
export interface Place {
  source: string;
  line?: number;
  column?: number;
}

/** The user's mistake, not ours. It reads `file:line:col: what, and what would be right`. */
export class InputError extends Error {
  override name = 'InputError';

  constructor(
    readonly place: Place,
    readonly problem: string,
  ) {
    const position = place.line === undefined ? '' : `:${place.line}:${place.column ?? 1}`;
    super(`${place.source}${position}: ${problem}`);
  }
}

/** A piece of the user's text, short enough to stand in a message. */
export function quoted(value: unknown): string {
  const text = typeof value === 'number' ? String(value) : (JSON.stringify(value) ?? 'nothing');
  return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}

const REASONS: Partial<Record<string, string>> = {
  ENOENT: 'there is no such file',
  ENOTDIR: 'part of this path is a file, not a folder',
  EEXIST: 'this is a file, not a folder',
  EACCES: 'permission is denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file is larger than this system allows',
};

/** Runs a file operation, and turns its failure into a message about `path`. */
export function onFile<T>(path: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    throw new InputError({ source: path }, REASONS[code] ?? message);
  }
}

/** A text file in UTF-8 or UTF-16, with no byte order mark and with every line ending as `\n`. */
export function readText(path: string, maxBytes: number): string {
  const stats = onFile(path, () => statSync(path));
  if (!stats.isFile()) throw new InputError({ source: path }, 'this is not a file');
  if (stats.size > maxBytes) {
    throw new InputError(
      { source: path },
      `this file has ${stats.size} bytes, and the most is ${maxBytes}`,
    );
  }
  const bytes = onFile(path, () => readFileSync(path));
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  const lines = text.replace(/\r\n?/g, '\n');
  const nul = lines.indexOf('\0');
  if (nul < 0) return lines;
  const line = lines.slice(0, nul).split('\n').length;
  throw new InputError({ source: path }, `this is not a text file: line ${line} holds a NUL`);
}

export function encodingOf(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return 'utf-8';
}

/** A plain decimal number. Unlike `Number`, it takes no blank, hexadecimal or infinity. */
export function parseNumber(text: string): number | undefined {
  const value = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : NaN;
  return Number.isFinite(value) ? value : undefined;
}

/** A name as it is compared: whatever its case, its width and the way its accents are stored. */
export function folded(name: string): string {
  return name.normalize('NFKC').trim().toLowerCase();
}

/** Without the straight or curly quotes around it. */
export function unquoted(text: string): string {
  return /^["“„«]([^"“”»]*)["”“»]$|^['‘‚]([^'‘’]*)['’‘]$/.exec(text)?.slice(1).join('') ?? text;
}

/** Digits, spaces and minus signs from any keyboard or word processor, in ASCII. */
export function plainDigits(text: string): string {
  return text.normalize('NFKC').replace(/[−–]/g, '-').trim();
}

/** Whether this is, say, 1,234: a thousand times more in some countries than in others. */
export function mayBeThousands(text: string): boolean {
  return /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/.test(text);
}

/** A number with this decimal mark, whose thousands may be set apart by spaces or the other mark. */
export function parseWritten(text: string, mark: '.' | ','): number | undefined {
  const [whole, ...fraction] = text.split(mark);
  const grouped = /^[-+]?[1-9]\d{0,2}([., '’])\d{3}(\1\d{3})*$/.test(whole);
  if (!grouped && whole.includes('.')) return undefined;
  return parseNumber([grouped ? whole.replace(/[., '’]/g, '') : whole, ...fraction].join('.'));
}
