// The command line as a function: arguments in, an exit code out.
import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { Command, CommanderError } from 'commander';
import { CapabilityError } from '../backends/backend.js';
import { InputError } from '../io/input-error.js';
import { packageFile } from '../io/package-file.js';
import { inert } from '../report/terminal.js';
import type { Context } from './context.js';
import { EXIT } from './exit.js';
import type { Terminal } from './terminal.js';

interface CommandModule {
  command: () => Command;
  /** Takes the arguments and then the flags that `command` declares, and gives the exit code. */
  action: (context: Context, ...parsed: never[]) => Promise<number>;
}

/** Loading is most of a short command's time, so each is loaded only when it is needed. */
const COMMANDS: Record<string, () => Promise<CommandModule>> = {
  init: () => import('./init.js'),
  run: () => import('./run.js'),
  sweep: () => import('./sweep.js'),
  plan: () => import('./plan.js'),
  worker: () => import('./worker.js'),
  host: () => import('./host.js'),
  join: () => import('./join.js'),
  verify: () => import('./verify.js'),
  generate: () => import('./generate.js'),
  check: () => import('./check.js'),
  export: () => import('./export.js'),
  view: () => import('./view.js'),
  play: () => import('./play.js'),
  relay: () => import('./relay.js'),
  bench: () => import('./bench.js'),
  doctor: () => import('./doctor.js'),
};

/** Runs the command that `args` name, and gives its exit code. */
export async function main(args: readonly string[], context: Context): Promise<number> {
  const { terminal } = context;
  const { version, description } = JSON.parse(
    readFileSync(packageFile('package.json'), 'utf8'),
  ) as Record<string, string>;
  const program = new Command('scrutineer').description(description).version(version);
  let code: number = EXIT.fine;
  try {
    for (const name of commandsFor(args[0])) {
      const { command, action } = await COMMANDS[name]();
      program.addCommand(
        command().action(async (...parsed: unknown[]) => {
          code = await action(context, ...(parsed as never[]));
        }),
      );
    }
    for (const command of [program, ...program.commands]) connect(command, terminal);
    await program.parseAsync(args, { from: 'user' });
    return code;
  } catch (error) {
    return reportError(terminal, error);
  }
}

/** Says what went wrong, and gives the exit code for it. */
export function reportError({ say }: Terminal, error: unknown): number {
  // Commander has printed its own message, or the help that was asked for.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.fine : EXIT.badInput;
  if (error instanceof InputError || error instanceof CapabilityError) {
    say(inert(withoutPasswords(error.message)));
    return EXIT.badInput;
  }
  say('This is a bug in Scrutineer. Please report it, with the command that you ran.');
  say(inspect(error));
  return EXIT.bug;
}

/** The command that is named. The help, and the advice for a mistyped name, need them all. */
function commandsFor(word = ''): string[] {
  if (word === '--version' || word === '-V') return [];
  return Object.hasOwn(COMMANDS, word) ? [word] : Object.keys(COMMANDS);
}

/** Makes Commander write to `terminal`, and throw where it would end the process. */
function connect(command: Command, terminal: Terminal): void {
  command.exitOverride().configureOutput({
    writeOut: (text) => void terminal.print(text),
    writeErr: (text) => void terminal.stderr.write(text),
    outputError: (text, write) => write(withoutPasswords(text)),
  });
}

/** A message may quote an argument, and a misplaced `--queue` URL holds a password. */
function withoutPasswords(text: string): string {
  return text.replace(/(:\/\/[^\s:/]*:).*@/g, '$1PASSWORD@');
}
