import { appendFileSync, rmSync } from 'node:fs';
import { basename, dirname, extname, join, parse } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Command } from 'commander';
import { plural } from '../report/figures.js';
import { FLIGHT_CSV_HEAD, flightHeading, flightRows } from '../report/flight-csv.js';
import { movementFilesAt, type MovementFile } from '../logs/folder.js';
import { InputError } from '../io/input-error.js';
import { onFile } from '../io/files.js';
import { Output } from '../io/output.js';
import { isRecording } from '../logs/recording/format.js';
import { Recording } from '../logs/recording/reader.js';
import type { Context } from './context.js';
import { wrote } from './deliver.js';
import { EXIT } from './exit.js';

/** By the name of a CSV file: the recordings that go into it. */
type Tables = Map<string, MovementFile[]>;

export function command(): Command {
  return new Command('export')
    .description('write recordings as CSV')
    .argument('<recording...>', '.flight files, or folders from `generate` or `run --record`')
    .option('--out <path>', 'one .csv file for all, or a folder for a file each (default: stdout)');
}

export async function action(
  { terminal, interruption }: Context,
  paths: string[],
  { out }: { out?: string },
): Promise<number> {
  const files = paths.flatMap((path) => {
    const found = movementFilesAt(path).filter((file) => isRecording(file.path));
    if (found.length > 0) return found;
    throw new InputError(
      { source: path },
      'there is no recording here; their names end in .flight',
    );
  });
  if (out === undefined) {
    for (const text of csvOf(distinct(files))) if (!(await terminal.print(text))) break;
    return EXIT.fine;
  }
  const single = extname(out).toLowerCase() === '.csv';
  const tables: Tables = single ? new Map([[basename(out), distinct(files)]]) : apart(files);
  const own = [...tables.keys()].map((name) => ({ name, head: FLIGHT_CSV_HEAD }));
  const output = new Output(single ? dirname(out) : out, { command: '`export`', files: own });
  try {
    const written = await writeTables(output, tables, interruption());
    const folder = output.keep(written === tables.size);
    const what = plural(written, 'CSV file');
    terminal.say(single ? wrote(what, out, out) : wrote(what, folder, out));
    return written < tables.size ? EXIT.interrupted : EXIT.fine;
  } finally {
    output.close();
  }
}

/** In one table, two recordings of the same id would read as one player. */
function distinct(files: MovementFile[]): MovementFile[] {
  const ids = files.map(({ path }) => Recording.with(path, ({ footer }) => footer.id));
  refuseTwins(files, ids, 'has the same id');
  return files;
}

function apart(files: MovementFile[]): Tables {
  const names = files.map(({ path, label = '' }) => join(label, `${parse(path).name}.csv`));
  refuseTwins(files, names, 'would be written to the same file');
  return new Map(files.map((file, i) => [names[i], [file]]));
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

/** Gives how many were written whole before `signal` aborted. */
async function writeTables(output: Output, tables: Tables, signal: AbortSignal): Promise<number> {
  let written = 0;
  for (const [name, files] of tables) {
    const path = output.pathOf(name);
    for (const text of csvOf(files)) {
      onFile(join(output.folder, name), () => appendFileSync(path, text));
      await setImmediate();
      if (!signal.aborted) continue;
      rmSync(path);
      return written;
    }
    written++;
  }
  return written;
}
