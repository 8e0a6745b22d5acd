#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { CapabilityError } from '../backends/backend.js';
import { packageFile } from '../backends/package-file.js';
import { inert } from '../report/terminal.js';
import { InputError } from '../trace/input.js';
import { benchCommand } from './bench.js';
import { checkCommand } from './check.js';
import { exportCommand } from './export.js';
import { generateCommand } from './generate.js';
import { doctorCommand } from './doctor.js';
import { EXIT } from './exit.js';
import { planCommand } from './plan.js';
import { runCommand } from './run.js';
import { sweepCommand } from './sweep.js';
import { verifyCommand } from './verify.js';
import { workerCommand } from './worker.js';

function exitCodeFor(error: unknown): number {
  // Commander has printed its own message, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.fine : EXIT.badInput;
  if (error instanceof InputError || error instanceof CapabilityError) {
    console.error(inert(error.message));
    return EXIT.badInput;
  }
  console.error(
    'This is a bug in Scrutineer. Please report it, with the command that you ran.\n',
    error,
  );
  return EXIT.bug;
}

process.on('uncaughtException', (error) => process.exit(exitCodeFor(error)));
// A reader such as `head` may close the pipe early, which is no fault of ours.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const { version, description } = JSON.parse(
  readFileSync(packageFile('package.json'), 'utf8'),
) as Record<string, string>;
const program = new Command('scrutineer').description(description).version(version).exitOverride();
for (const command of [
  runCommand,
  sweepCommand,
  planCommand,
  workerCommand,
  verifyCommand,
  generateCommand,
  checkCommand,
  exportCommand,
  benchCommand,
  doctorCommand,
]) {
  program.addCommand(command().exitOverride());
}

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = exitCodeFor(error);
}
