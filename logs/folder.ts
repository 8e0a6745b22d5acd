// Finds the movement files in a folder, and the truth that its layout gives.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, relative, sep } from 'node:path';
import { InputError } from '../io/input-error.js';
import { onFile } from '../io/files.js';
import { PARTIAL_FOLDER } from '../io/output.js';
import { isRecording, RECORDING_EXTENSION } from './recording/format.js';
import { readBlocks } from './text/blocks.js';
import { holdsMovement, TEXT_EXTENSIONS, type ReadOptions } from './text/read.js';

/** The names of the two folders. */
export const LABELS = ['clean', 'cheat'] as const;
export type Label = (typeof LABELS)[number];

/** Where in its folder a run keeps its recording. */
export const RUN_RECORDING = 'recording';
/** In a run's recording, beside the flights: what `view` needs of the match. */
export const REPLAY_FILE = 'replay.json';

/** What `check --out` writes, perhaps within the folder that it reads. */
export const CHECK_FILES = { json: 'check.json', csv: 'tracks.csv' };
const CHECK_HEADING = /^"?file"?[,;]"?id"?[,;]"?samples\b|^$/;

const EXTENSIONS = [RECORDING_EXTENSION, ...TEXT_EXTENSIONS];
/** Deeper than this, a link has led in a circle. */
const MAX_DEPTH = 16;
export const PROSE = /^(readme|licen[cs]e|notes?)(\..*)?\.txt$/i;
const COMPRESSED = /\.(gz|bz2|xz|zst|zip)$/i;
/** What macOS puts beside each file on a foreign disk. */
export const APPLE_DOUBLE = '._';
const byName = new Intl.Collator('en', { numeric: true }).compare;

export interface MovementFile {
  path: string;
  label?: Label;
}

/** Everything at a path, each file in one list. */
export interface Contents {
  /** What `movementFilesAt` gives. */
  files: MovementFile[];
  /** Movement by their content, though not by their name or their place. */
  strays: MovementFile[];
  /** Files in which no movement is recognised, hidden folders, and those of interrupted commands. */
  skipped: string[];
}

/**
 * The files that are movement by their names. A file stands for itself. Of a folder with `clean/` or
 * `cheat/` in it, only those two are searched.
 */
export function movementFilesAt(path: string): MovementFile[] {
  if (!onFile(path, () => statSync(path)).isDirectory()) return [{ path }];
  const files = namedIn(path, labelledFolders(path));
  if (files.length === 0) throw noMovement(path);
  return files;
}

/** As `movementFilesAt`, and it looks into every other file too. */
export function contentsAt(path: string, options: ReadOptions): Contents {
  if (!onFile(path, () => statSync(path)).isDirectory())
    return { files: [{ path }], strays: [], skipped: [] };
  const labelled = labelledFolders(path);
  const contents: Contents = { files: namedIn(path, labelled), strays: [], skipped: [] };
  const named = new Set(contents.files.map((file) => file.path));
  for (const other of pathsUnder(path)) {
    if (named.has(other)) continue;
    // Beside a data set, what an interrupted command left is another data set.
    const [top] = relative(path, other).split(sep);
    if (labelled.length > 0 && PARTIAL_FOLDER.test(top)) {
      contents.skipped.push(join(path, top));
      continue;
    }
    const label = labelled.find((folder) => other.startsWith(folder.path + sep))?.label;
    if (isStray(other, options)) contents.strays.push({ path: other, label });
    else contents.skipped.push(other);
  }
  if (contents.files.length + contents.strays.length === 0) throw noMovement(path);
  return contents;
}

function noMovement(source: string): InputError {
  return new InputError(
    { source },
    `this folder holds no movement file; their names end in ${EXTENSIONS.join(', ')}`,
  );
}

function labelledFolders(path: string): Required<MovementFile>[] {
  const [own, recorded] = [path, join(path, RUN_RECORDING)].map((folder) =>
    (isFolder(folder) ? onFile(folder, () => readdirSync(folder)) : []).flatMap((name) => {
      const label = LABELS.find((known) => known === name.toLowerCase());
      return label && isFolder(join(folder, name)) ? [{ label, path: join(folder, name) }] : [];
    }),
  );
  return own.length > 0 ? own : recorded;
}

/** Labelled files come in the order of their names, so that a file's place says nothing of its label. */
function namedIn(folder: string, labelled: Required<MovementFile>[]): MovementFile[] {
  const filesUnder = (path: string): string[] => pathsUnder(path).filter(isNamedAsMovement);
  if (labelled.length === 0) return filesUnder(folder).map((path) => ({ path }));
  return labelled
    .flatMap(({ label, path: within }) => filesUnder(within).map((path) => ({ path, label })))
    .map((file) => ({ file, name: basename(file.path) }))
    .sort((a, b) => byName(a.name, b.name))
    .map(({ file }) => file);
}

/** A hidden folder, such as `.git`, is listed and not entered. */
function pathsUnder(folder: string, depth = 0): string[] {
  if (depth > MAX_DEPTH)
    throw new InputError({ source: folder }, `this is more than ${MAX_DEPTH} folders deep`);
  return onFile(folder, () => readdirSync(folder, { withFileTypes: true }))
    .sort((a, b) => byName(a.name, b.name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.name.startsWith('.')) return [path];
      const inner = entry.isDirectory() || (entry.isSymbolicLink() && isFolder(path));
      return inner ? pathsUnder(path, depth + 1) : [path];
    });
}

export function hasMovementExtension(path: string): boolean {
  return EXTENSIONS.includes(extname(path).toLowerCase());
}

function isNamedAsMovement(path: string): boolean {
  const name = basename(path);
  if (name.startsWith('.') || PROSE.test(name) || !hasMovementExtension(name)) return false;
  return !(name === CHECK_FILES.csv && isCheckOutput(path));
}

/** The user may have a log of the same name, so the heading decides. */
export function isCheckOutput(path: string): boolean {
  if (!existsSync(join(dirname(path), CHECK_FILES.json))) return false;
  const [{ text }] = readBlocks(path);
  return CHECK_HEADING.test(text.trim());
}

function isStray(path: string, options: ReadOptions): boolean {
  // To open a pipe would be to wait for ever.
  if (basename(path).startsWith(APPLE_DOUBLE) || !existsSync(path) || !statSync(path).isFile())
    return false;
  // A compressed log counts, so that it is refused and not passed over.
  if (COMPRESSED.test(path)) return hasMovementExtension(path.replace(COMPRESSED, ''));
  return isRecording(path) || holdsMovement(path, options);
}

export function isFolder(path: string): boolean {
  return onFile(path, () => statSync(path, { throwIfNoEntry: false }))?.isDirectory() ?? false;
}
