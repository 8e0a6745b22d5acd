// The one rule for writing: a command replaces only what the same command wrote, never what it reads,
// and only with something complete.
import { accessSync, closeSync, constants, existsSync, lstatSync, mkdirSync } from 'node:fs';
import {
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { moveFile, newDraft, removeDeadDrafts, writeNewFile } from './drafts.js';
import { InputError } from './input-error.js';
import { onFile } from './files.js';

/** Enough for a table's heading, or for a report as far as its title. */
const HEAD_BYTES = 16 * 1024;

/** The folder of an output that was not complete. */
export const PARTIAL_FOLDER = /^partial-\d+$/;

/** Files that a command writes. A name alone does not tell them from the user's, so their start must fit too. */
export interface OwnFiles {
  /** Within the output folder. */
  folder?: string;
  name: string | RegExp;
  /** Matches the first bytes, read as Latin-1. Without it, any file of that name is somebody else's. */
  head?: RegExp;
  /** A file of the output folder without which they are another command's. */
  alongWith?: string;
}

export interface OutputKind {
  /** As a message names it. */
  command: string;
  files: readonly OwnFiles[];
}

/**
 * What one command writes to one folder. It is written to a hidden draft, and until `keep` the folder
 * holds what it held before. Call `close` in any case.
 */
export class Output {
  private draft?: string;

  /** Throws an InputError at once if the output could not be kept, so that no work is wasted. */
  constructor(
    readonly folder: string,
    private readonly kind: OutputKind,
    private readonly reads: readonly string[] = [],
  ) {
    for (const path of this.foldersIn(folder).filter(existsSync).concat(folder)) {
      onFile(path, () => {
        mkdirSync(path, { recursive: true });
        accessSync(path, constants.W_OK);
        removeDeadDrafts(path);
      });
    }
    this.earlierFiles();
  }

  /** Where in the draft to put `name`, for a writer that opens its own files. */
  pathOf(name: string): string {
    return onFile(this.folder, () => {
      const path = join((this.draft ??= newDraft(this.folder)), name);
      mkdirSync(dirname(path), { recursive: true });
      return path;
    });
  }

  /** Text may come in pieces, since a large table does not fit in one string. */
  write(name: string, text: string | Iterable<string>): void {
    const path = this.pathOf(name);
    onFile(join(this.folder, name), () => writeNewFile(path, text));
  }

  /**
   * Puts the draft in place of the command's earlier output, and gives the folder that it is in.
   * Unless it is `complete`, it replaces nothing, and may get a new folder within this one.
   */
  keep(complete: boolean): string {
    const { folder, draft } = this;
    return onFile(folder, () => {
      const fresh = new Set(draft ? filesUnder(draft) : []);
      if (!draft || fresh.size === 0) return (this.close(), folder);
      // Out of the draft first, so that nothing clears it away should this process die from here on.
      const aside = newPartialFolder(folder);
      for (const name of readdirSync(draft)) renameSync(join(draft, name), join(aside, name));
      this.close();
      const earlier = this.earlierFiles(`; the new output is in ${aside}`);
      const place = complete || earlier.length === 0 ? folder : aside;
      for (const path of this.foldersIn(place)) mkdirSync(path, { recursive: true });
      if (place === aside) return aside;

      // What is left of an earlier output would pass for part of this one.
      for (const name of earlier) if (!fresh.has(name)) rmSync(join(folder, name));
      for (const name of fresh) moveFile(join(aside, name), join(folder, name));
      rmSync(aside, { recursive: true });
      return folder;
    });
  }

  /** Drops whatever was not kept. */
  close(): void {
    if (this.draft) rmSync(this.draft, { recursive: true, force: true });
    this.draft = undefined;
  }

  private foldersIn(root: string): string[] {
    return [...new Set(this.kind.files.flatMap(({ folder }) => folder ?? []))].map((name) =>
      join(root, name),
    );
  }

  /** The files that `keep` would replace. Throws an InputError if one of them may not be. */
  private earlierFiles(remark = ''): string[] {
    const { folder, kind } = this;
    const read = new Set(this.reads.map(realPathOf));
    return kind.files.flatMap((files) =>
      namesIn(folder, files).map((name) => {
        const path = join(folder, name);
        const problem = read.has(realPathOf(path))
          ? `${kind.command} reads this file, and would replace it`
          : isOwn(path, files, folder)
            ? undefined
            : `${kind.command} did not write this file, and would replace it`;
        if (!problem) return name;
        throw new InputError({ source: path }, `${problem}; write elsewhere, or move it${remark}`);
      }),
    );
  }
}

/** Those of `files` that are in `root`. For a plain name the file system is asked, as it may ignore case. */
function namesIn(root: string, { folder = '', name }: OwnFiles): string[] {
  const within = join(root, folder);
  return onFile(within, () => {
    if (typeof name === 'string')
      return lstatSync(join(within, name), { throwIfNoEntry: false }) ? [name] : [];
    return existsSync(within) ? readdirSync(within).filter((other) => name.test(other)) : [];
  }).map((found) => join(folder, found));
}

/** The same for every spelling and link that leads to one file. */
function realPathOf(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : path;
}

function isOwn(path: string, { head, alongWith }: OwnFiles, root: string): boolean {
  if (!head || (alongWith && !existsSync(join(root, alongWith)))) return false;
  return onFile(path, () => {
    if (!lstatSync(path).isFile()) return false;
    const [file, bytes] = [openSync(path, 'r'), Buffer.alloc(HEAD_BYTES)];
    try {
      const text = bytes.toString('latin1', 0, readSync(file, bytes));
      // An empty file holds nothing to lose.
      return text === '' || head.test(text);
    } finally {
      closeSync(file);
    }
  });
}

function filesUnder(folder: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => statSync(join(folder, name)).isFile());
}

function newPartialFolder(within: string): string {
  for (let number = 1; ; number++) {
    const path = join(within, `partial-${number}`);
    try {
      mkdirSync(path);
      return path;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}
