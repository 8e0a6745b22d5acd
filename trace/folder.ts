// Finds the movement files in a folder, and the truth that its layout gives.
import { readdirSync, statSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { InputError, onFile } from './input.js';
import { RECORDING_EXTENSION } from './recording/format.js';
import { TEXT_EXTENSIONS } from './text/read.js';

/** The names of the two folders. */
export const LABELS = ['clean', 'cheat'] as const;
export type Label = (typeof LABELS)[number];

/** Where in its folder a run keeps its recording. */
export const RUN_RECORDING = 'recording';
/** In a run's recording, beside the flights: what `view` needs of the match. */
export const REPLAY_FILE = 'replay.json';

/** What `check --out` writes, perhaps within the folder that it reads. */
export const CHECK_FILES = { json: 'check.json', csv: 'tracks.csv' };

const EXTENSIONS = [RECORDING_EXTENSION, ...TEXT_EXTENSIONS];
/** Deeper than this, a link has led in a circle. */
const MAX_DEPTH = 16;
const NOTES = /^(readme|licen[cs]e|notes?)(\.|$)/i;
const byName = new Intl.Collator('en', { numeric: true }).compare;

export interface MovementFile {
  path: string;
  label?: Label;
}

/** A file stands for itself. Of a folder with `clean/` or `cheat/` in it, only those two are read. */
export function movementFilesAt(path: string): MovementFile[] {
  if (!onFile(path, () => statSync(path)).isDirectory()) return [{ path }];
  const files =
    labelledIn(path) ??
    labelledIn(join(path, RUN_RECORDING)) ??
    filesUnder(path).map((file) => ({ path: file }));
  if (files.length > 0) return files;
  throw new InputError(
    { source: path },
    `this folder holds no movement file; their names end in ${EXTENSIONS.join(', ')}`,
  );
}

/** In the order of their names, so that a file's place says nothing of its label. */
function labelledIn(folder: string): MovementFile[] | undefined {
  if (!isFolder(folder)) return undefined;
  const labelled = onFile(folder, () => readdirSync(folder)).flatMap((name) => {
    const label = LABELS.find((known) => known === name.toLowerCase());
    return label && isFolder(join(folder, name)) ? [{ label, within: join(folder, name) }] : [];
  });
  if (labelled.length === 0) return undefined;
  return labelled
    .flatMap(({ label, within }) => filesUnder(within).map((path) => ({ path, label })))
    .map((file) => ({ file, name: basename(file.path) }))
    .sort((a, b) => byName(a.name, b.name))
    .map(({ file }) => file);
}

function filesUnder(folder: string, depth = 0): string[] {
  if (depth > MAX_DEPTH)
    throw new InputError({ source: folder }, `this is more than ${MAX_DEPTH} folders deep`);
  const entries = onFile(folder, () => readdirSync(folder, { withFileTypes: true }));
  const isOutput = entries.some(({ name }) => name === CHECK_FILES.json);
  return entries
    .filter(({ name }) => !(isOutput && name === CHECK_FILES.csv))
    .filter(({ name }) => !name.startsWith('.') && !NOTES.test(name))
    .sort((a, b) => byName(a.name, b.name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory() || (entry.isSymbolicLink() && isFolder(path)))
        return filesUnder(path, depth + 1);
      return EXTENSIONS.includes(extname(path).toLowerCase()) ? [path] : [];
    });
}

export function isFolder(path: string): boolean {
  return onFile(path, () => statSync(path, { throwIfNoEntry: false }))?.isDirectory() ?? false;
}
