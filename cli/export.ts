import { createWriteStream, renameSync, rmSync } from 'node:fs';
import { dirname, extname, join, parse } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Command } from 'commander';
import { plural } from '../report/figures.js';
import { prepareFolder } from '../report/files.js';
import { flightHeading, flightRows } from '../report/flight-csv.js';
import { inert } from '../report/terminal.js';
import { movementFilesAt, type MovementFile } from '../trace/folder.js';
import { InputError, onFile } from '../trace/input.js';
import { isRecording } from '../trace/recording/format.js';
import { Recording } from '../trace/recording/reader.js';
import { EXIT } from './exit.js';
import { interruptible } from './interrupt.js';

export function exportCommand(): Command {
  return new Command('export')
    .description('write recordings as CSV')
    .argument('<recording...>', '.flight files, or folders from `generate` or `run --record`')
    .option('--out <path>', 'one .csv file for all, or a folder for a file each (default: stdout)')
    .action(run);
}

async function run(paths: string[], { out }: { out?: string }): Promise<void> {
  const files = paths.flatMap((path) => {
    const found = movementFilesAt(path).filter((file) => isRecording(file.path));
    if (found.length > 0) return found;
    throw new InputError(
      { source: path },
      'there is no recording here; their names end in .flight',
    );
  });
  if (out === undefined) {
    return pipeline(csvOf(distinct(files)), process.stdout, { end: false }).catch(unlessClosed);
  }
  const targets =
    extname(out).toLowerCase() === '.csv' ? [[out, distinct(files)] as const] : apart(files, out);
  const written = await interruptible(async (signal) => {
    let done = 0;
    for (const [target, sources] of targets) if (await writeCsv(target, sources, signal)) done++;
    return done;
  });
  console.error(`Wrote ${plural(written, 'CSV file')} to ${inert(out)}`);
  if (written < targets.length) process.exitCode = EXIT.interrupted;
}

/** In one table, two recordings of the same id would read as one player. */
function distinct(files: MovementFile[]): MovementFile[] {
  const ids = files.map(({ path }) => Recording.with(path, ({ footer }) => footer.id));
  refuseTwins(files, ids, 'has the same id');
  return files;
}

function apart(files: MovementFile[], out: string): (readonly [string, MovementFile[]])[] {
  const targets = files.map(({ path, label = '' }) => join(out, label, `${parse(path).name}.csv`));
  refuseTwins(files, targets, 'would be written to the same file');
  return files.map((file, i) => [targets[i], [file]]);
}

function refuseTwins(files: MovementFile[], keys: string[], problem: string): void {
  const owners = new Map<string, string>();
  files.forEach(({ path }, i) => {
    const twin = owners.get(keys[i]);
    if (twin) throw new InputError({ source: path }, `${twin} ${problem}; export them apart`);
    owners.set(keys[i], path);
  });
}

function* csvOf(files: readonly MovementFile[]): Generator<string, void> {
  const withPushes = files.some(({ path }) => Recording.with(path, ({ footer }) => footer.hull));
  yield flightHeading(withPushes);
  for (const { path } of files) {
    const recording = new Recording(path);
    try {
      yield* flightRows(recording, withPushes);
    } finally {
      recording.close();
    }
  }
}

/** Whole or not at all. Returns whether it was written. */
async function writeCsv(
  path: string,
  files: readonly MovementFile[],
  signal: AbortSignal,
): Promise<boolean> {
  if (signal.aborted) return false;
  prepareFolder(dirname(path));
  const draft = `${path}.${process.pid}.part`;
  try {
    await pipeline(csvOf(files), createWriteStream(draft), { signal });
    renameSync(draft, path);
    return true;
  } catch (error) {
    rmSync(draft, { force: true });
    if (signal.aborted) return false;
    return onFile(path, () => {
      throw error;
    });
  }
}

function unlessClosed(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error;
}
