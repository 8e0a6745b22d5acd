import { appendFileSync, createReadStream, existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { thisBuild } from '../../io/build.js';
import { onFile } from '../../io/files.js';
import { InputError } from '../../io/input-error.js';
import { hashOf, withPaths } from '../../sim/scenario/files.js';
import type { Outcome, Trial } from './trial.js';

const JOURNAL_FORMAT = 1;

interface JournalEntry {
  format: number;
  key: string;
  /** A checksum of the outcome, so that a damaged run is played again and never pooled. */
  check: string;
  outcome: Outcome;
}

/** Equal for any two trials that must have the same outcome, wherever their files are. */
export function trialKey({ scenario, files }: Trial): string {
  const played = { ...withPaths(scenario, (path) => files[path]), name: null, expect: null };
  return hashOf(JSON.stringify([thisBuild(), played, Object.values(files)]));
}

/** Every finished run, a line each. Lines are only ever added, so a crash costs at most the last. */
export class Journal {
  private opened = false;

  constructor(private readonly path: string) {}

  async *read(): AsyncGenerator<[key: string, Outcome]> {
    if (!existsSync(this.path)) return;
    onFile(this.path, () => appendFileSync(this.path, ''));
    let [number, foreign, own] = [0, false, false];
    for await (const text of createInterface({
      input: createReadStream(this.path),
      crlfDelay: Infinity,
    })) {
      number++;
      const line = parsed(text);
      if (isJournalLine(text)) own = true;
      else foreign ||= text !== '';
      if ((line?.format ?? 0) > JOURNAL_FORMAT) {
        throw new InputError(
          { source: this.path, line: number },
          'a later version wrote this; upgrade Scrutineer, or use another folder',
        );
      }
      if (line?.key && line.outcome && line.check === checksumOf(line.outcome))
        yield [line.key, line.outcome];
    }
    if (foreign && !own) {
      throw new InputError(
        { source: this.path },
        '`sweep` did not write this file, and would add to it; write elsewhere, or move it',
      );
    }
  }

  add(key: string, outcome: Outcome): void {
    const line: JournalEntry = { format: JOURNAL_FORMAT, key, check: checksumOf(outcome), outcome };
    // The last line may have been cut short, so start on a new one.
    const gap = !this.opened && existsSync(this.path) ? '\n' : '';
    onFile(this.path, () => appendFileSync(this.path, `${gap}${JSON.stringify(line)}\n`));
    this.opened = true;
  }
}

/** Whether a line is a journal's, even one that was cut short. */
function isJournalLine(text: string): boolean {
  const start = `{"format":${JOURNAL_FORMAT},"key":"`;
  return text !== '' && (text.startsWith(start) || start.startsWith(text));
}

function checksumOf(outcome: Outcome): string {
  return hashOf(JSON.stringify(outcome)).slice(0, 16);
}

function parsed(text: string): Partial<JournalEntry> | null {
  try {
    return JSON.parse(text) as Partial<JournalEntry> | null;
  } catch {
    return null;
  }
}
