// A draft is a hidden folder in which files are written before they are moved into place.
import { randomBytes } from 'node:crypto';
import { closeSync, copyFileSync, fsyncSync, mkdirSync, openSync } from 'node:fs';
import { readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';

/** The folder may be shared, and a process id means nothing on another machine, or in another container. */
const PID_NAMESPACE = statSync('/proc/self/ns/pid', { throwIfNoEntry: false })?.ino ?? 0;
const PREFIX = `.scrutineer-draft-${encodeURIComponent(hostname())}-${PID_NAMESPACE}-`;
/** A command's first process, whose caller reaps it. Its orphaned children may linger as zombies, and seem to run. */
const OWNER = process.env.SCRUTINEER_COMMAND ?? process.pid;

export function newDraft(folder: string): string {
  // Not `mkdtemp`, whose folder only its owner may read.
  const draft = join(folder, `${PREFIX}${OWNER}-${randomBytes(4).toString('hex')}`);
  mkdirSync(draft);
  return draft;
}

/** Removes the drafts of processes that were killed. */
export function removeDeadDrafts(folder: string): void {
  for (const name of readdirSync(folder).filter((other) => other.startsWith(PREFIX))) {
    const [, pid] = /^(\d+)-\w{8}$/.exec(name.slice(PREFIX.length)) ?? [];
    if (pid && !isRunning(Number(pid)))
      rmSync(join(folder, name), { recursive: true, force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** Whole and on the disk, or not there at all. */
export function writeNewFile(path: string, text: string | Iterable<string>): void {
  const file = openSync(path, 'wx');
  try {
    for (const piece of typeof text === 'string' ? [text] : text) writeFileSync(file, piece);
    fsyncSync(file);
  } catch (error) {
    rmSync(path);
    throw error;
  } finally {
    closeSync(file);
  }
}

/** Replaces `to` in one step, even where a link has put it on another disk. */
export function moveFile(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  try {
    renameSync(from, to);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error;
    const copy = join(newDraft(dirname(to)), 'copy');
    copyFileSync(from, copy);
    renameSync(copy, to);
    rmSync(dirname(copy), { recursive: true });
  }
}
