import { Command, InvalidArgumentError, Option } from 'commander';
import { BACKEND_NAMES, type BackendChoice } from '../backends/backend.js';
import type { KernelName } from '../games/race/kernels/kernel.js';
import { KERNEL_NAMES } from '../games/race/kernels/registry.js';
import { RANGES } from '../games/race/physics/limits.js';
import type { Vector } from '../games/race/physics/vector.js';
import type { Dimension } from '../io/values.js';
import { ACCELERATION, LENGTH, Misfit, RATE, readQuantity, SPEED } from '../io/values.js';
import { checkPaths, type CheckOptions } from '../logs/check/files.js';
import type { CheckResult } from '../logs/check/result.js';
import { EARTH } from '../logs/check/rules.js';
import { checkColumns, checkLengthUnit, LENGTH_UNITS, TIME_UNITS } from '../logs/text/read.js';
import { Bar } from '../report/bar.js';
import { drawCheck } from '../report/check.js';
import { asJson } from '../report/files.js';
import { inert } from '../report/terminal.js';
import type { Context } from './context.js';
import { deliver } from './deliver.js';
import { EXIT } from './exit.js';
import type { Terminal } from './terminal.js';

const MOST = 1e9;
/** More kinds of assumption than this are only in the JSON. */
const MOST_NOTES = 12;
const MOST_SKIPPED = 5;

interface Flags extends Omit<CheckOptions, 'signal' | 'onProgress'> {
  up?: keyof typeof EARTH;
  backend: BackendChoice;
  out?: string;
  json?: boolean;
}

export function command(): Command {
  return new Command('check')
    .description('judge recorded movement, with no network')
    .argument(
      '<path...>',
      'recordings; TUM, EuRoC, CSV, TSV or JSON Lines files; or folders of them',
    )
    .option(
      '--max-accel <m/s²>',
      'the most that |acceleration − gravity| may be',
      amount(ACCELERATION),
    )
    .option('--max-speed <m/s>', 'the most that speed may be', amount(SPEED))
    .option('--max-ground-speed <m/s>', 'the same, without the vertical part', amount(SPEED))
    .option(
      '--excuse <column>',
      "do not judge the move into a row where this differs from its track's row before (repeatable)",
      (column: string, earlier: string[] = []) => [...earlier, column],
    )
    .option('--gravity <x,y,z>', "in the file's axes (default: 0,0,-9.81, and none in 2D)", vector)
    .addOption(
      new Option('--up <axis>', 'the axis that 9.81 m/s² of gravity pulls down')
        .choices(Object.keys(EARTH))
        .conflicts('gravity'),
    )
    .option(
      '--tolerance <length>',
      'the error of a recorded position (default: 1 mm)',
      amount(LENGTH, 0, RANGES.tolerance.max),
    )
    .option(
      '--columns <list>',
      'which column is which, as in t=stamp:ms,x=east,id=player',
      passing(checkColumns),
    )
    .addOption(new Option('--time-unit <unit>', 'of the times').choices(TIME_UNITS))
    .option(
      '--length-unit <unit>',
      `of the positions: ${LENGTH_UNITS.join(', ')}, or the metres in one`,
      passing(checkLengthUnit),
    )
    .option('--encoding <name>', 'of a file that is not in UTF-8, as in windows-1252')
    .option(
      '--tick-rate <Hz>',
      'for times in ticks or frames, or a file with a row for each tick',
      amount(RATE, 0.001),
    )
    .addOption(
      new Option('--kernels <list>', 'judge recordings by these, as in thrust,reach')
        .argParser(kernels)
        .conflicts(['maxAccel', 'gravity', 'up', 'tolerance']),
    )
    .addOption(
      new Option('--backend <name>', 'what runs the kernels on recordings')
        .choices(['auto', ...BACKEND_NAMES])
        .default('auto'),
    )
    .option('--out <dir>', 'write check.json, tracks.csv and a plot of each track there')
    .option('--json', 'print one JSON document');
}

export async function action(
  { terminal, interruption }: Context,
  paths: string[],
  { up, out, json, ...flags }: Flags,
): Promise<number> {
  // The plotting library is slow to load.
  const folder =
    out === undefined
      ? undefined
      : new (await import('../report/check-folder.js')).CheckFolder(out, paths);
  const bar = new Bar(terminal.stderr);
  const options: CheckOptions = {
    ...flags,
    gravity: up ? EARTH[up] : flags.gravity,
    signal: interruption(),
    onProgress: terminal.stderr.isTTY ? (share) => bar.show(share, 'Checking') : undefined,
  };
  let result: CheckResult;
  try {
    result = await checkPaths(paths, options, folder?.plot.bind(folder)).finally(() => bar.clear());
    remarkOn(terminal, result);
    if (result.tracks.length > 0 || result.errors.length === 0) {
      await deliver(terminal, {
        text: json ? asJson(result) : drawCheck(result, terminal.colors),
        output: folder?.output,
        what: 'the verdicts and the plots',
        complete: !result.interrupted && result.errors.length === 0,
        write: () => folder?.finish(result),
      });
    }
  } finally {
    folder?.output.close();
  }

  const { errors, unjudged, tracks } = result;
  for (const error of errors) terminal.say(inert(error));
  for (const text of firstOf(unjudged, MOST_NOTES)) terminal.say(`not judged: ${inert(text)}`);
  if (result.interrupted) return EXIT.interrupted;
  if (errors.length > 0) return EXIT.badInput;
  if (tracks.some(({ verdict }) => verdict === 'violation')) return EXIT.failed;
  return unjudged.length > 0 ? EXIT.badInput : EXIT.fine;
}

function remarkOn(
  terminal: Terminal,
  { assumptions, skipped, warnings, unjudged }: CheckResult,
): void {
  for (const { text, files } of assumptions.slice(0, MOST_NOTES))
    terminal.note(`${files.length === 1 ? files[0] : `${files.length} files`}: ${text}`);
  if (assumptions.length > MOST_NOTES) terminal.note('--json lists what else was assumed');
  if (skipped.length > 0)
    terminal.note(
      `not read, being no movement that is recognised, or a hidden or partial folder: ${firstOf(skipped, MOST_SKIPPED).join(', ')}`,
    );
  const said = new Set(unjudged);
  warnings.filter((text) => !said.has(text)).forEach(terminal.warn);
}

function firstOf(texts: string[], most: number): string[] {
  const more = texts.length - most;
  return more > 0 ? [...texts.slice(0, most), `and ${more} more, which --json lists`] : texts;
}

function amount(dimension: Dimension, min = 0, max = MOST): (text: string) => number {
  return (text) => {
    try {
      return readQuantity(text, dimension, { min, max });
    } catch (error) {
      throw error instanceof Misfit ? new InvalidArgumentError(`${error.message}.`) : error;
    }
  };
}

function vector(text: string): Vector {
  const parts = text.split(',');
  if (parts.length !== 3) throw new InvalidArgumentError('Give three numbers, as in 0,0,-9.81.');
  const [x, y, z] = parts.map((part) => amount(ACCELERATION, -MOST)(part));
  return [x, y, z];
}

function passing(problemWith: (text: string) => string | undefined): (text: string) => string {
  return (text) => {
    const problem = problemWith(text);
    if (problem) throw new InvalidArgumentError(`${problem}.`);
    return text;
  };
}

function kernels(text: string): KernelName[] {
  return text.split(',').map((name) => {
    const known = KERNEL_NAMES.find((one) => one === name.trim());
    if (known) return known;
    throw new InvalidArgumentError(`Choose from ${KERNEL_NAMES.join(', ')}, with commas between.`);
  });
}
