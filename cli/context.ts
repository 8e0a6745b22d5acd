import type { Terminal } from './terminal.js';

/** What a command needs of the process that it runs in. */
export interface Context {
  terminal: Terminal;
  /** Gives a signal that aborts when the user stops the command. */
  interruption: () => AbortSignal;
  /** Runs the command again under more of Node's flags, and gives its exit code. */
  relaunch: (flags: readonly string[]) => Promise<number>;
}
