// What the supervisor's child runs.
import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { CapabilityError } from '../backends/backend.js';
import { packageFile } from '../io/package-file.js';
import { inert } from '../report/terminal.js';
import { InputError } from '../io/input-error.js';
import { EXIT } from './exit.js';
import { print } from './print.js';
import { followSupervisor } from './supervisor.js';

/** Loading is most of a short command's time, so each is loaded only when it is needed. */
const COMMANDS: Record<string, () => Promise<Command>> = {
  init: async () => (await import('./init.js')).initCommand(),
  run: async () => (await import('./run.js')).runCommand(),
  sweep: async () => (await import('./sweep.js')).sweepCommand(),
  plan: async () => (await import('./plan.js')).planCommand(),
  worker: async () => (await import('./worker.js')).workerCommand(),
  host: async () => (await import('./host.js')).hostCommand(),
  join: async () => (await import('./join.js')).joinCommand(),
  verify: async () => (await import('./verify.js')).verifyCommand(),
  generate: async () => (await import('./generate.js')).generateCommand(),
  check: async () => (await import('./check.js')).checkCommand(),
  export: async () => (await import('./export.js')).exportCommand(),
  view: async () => (await import('./view.js')).viewCommand(),
  bench: async () => (await import('./bench.js')).benchCommand(),
  doctor: async () => (await import('./doctor.js')).doctorCommand(),
};

/** The command that is named. The help, and the advice for a mistyped name, need them all. */
function commandsFor(word = ''): string[] {
  if (word === '--version' || word === '-V') return [];
  return Object.hasOwn(COMMANDS, word) ? [word] : Object.keys(COMMANDS);
}

/** A message may quote an argument, and a misplaced `--queue` URL holds a password. */
function withoutPasswords(text: string): string {
  return text.replace(/(:\/\/[^\s:/]*:).*@/g, '$1PASSWORD@');
}

function exitCodeFor(error: unknown): number {
  // Commander has printed its own message, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.fine : EXIT.badInput;
  if (error instanceof InputError || error instanceof CapabilityError) {
    console.error(inert(withoutPasswords(error.message)));
    return EXIT.badInput;
  }
  console.error(
    'This is a bug in Scrutineer. Please report it, with the command that you ran.\n',
    error,
  );
  return EXIT.bug;
}

function configured(command: Command): Command {
  return command.exitOverride().configureOutput({
    writeOut: (text) => void print(text),
    outputError: (text, write) => write(withoutPasswords(text)),
  });
}

followSupervisor();
process.on('uncaughtException', (error) => process.exit(exitCodeFor(error)));
// A reader such as `head` may leave early, or the terminal may close. The work goes on, and is saved.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

const { version, description } = JSON.parse(
  readFileSync(packageFile('package.json'), 'utf8'),
) as Record<string, string>;
const program = configured(new Command('scrutineer').description(description).version(version));

try {
  for (const name of commandsFor(process.argv[2]))
    program.addCommand(configured(await COMMANDS[name]()));
  await program.parseAsync();
} catch (error) {
  process.exitCode = exitCodeFor(error);
}
