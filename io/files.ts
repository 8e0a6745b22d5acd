import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { readFileSync, statSync } from 'node:fs';
import { InputError } from './input-error.js';

export const NOT_TEXT = 'this is not a text file; if it is UTF-16, save it as UTF-8';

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
    throw fileError(path, error);
  }
}

/** What a file operation threw, as a message about `path` if it is the system's. */
export function fileError(path: string, error: unknown): unknown {
  const { code, message } = error as NodeJS.ErrnoException;
  return code === undefined ? error : new InputError({ source: path }, REASONS[code] ?? message);
}

/** A file in UTF-8, or in UTF-16 if its byte order mark says so. Every line ending becomes `\n`. */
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
  const lines = legacyHookDecode(bytes).replace(/\r\n?/g, '\n');
  const nul = lines.indexOf('\0');
  if (nul < 0) return lines;
  const line = lines.slice(0, nul).split('\n').length;
  throw new InputError({ source: path }, `line ${line} holds a NUL, so ${NOT_TEXT}`);
}

/** A stamp differs after any write to the file, and costs far less than a hash. */
export function stampOf(path: string): string {
  const stats = onFile(path, () => statSync(path, { bigint: true, throwIfNoEntry: false }));
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeNs}`;
}
