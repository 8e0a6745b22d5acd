// A command runs in a child process. Node hears a signal only between two tasks, so a process that is
// stuck, as in a plug-in's loop, could never hear the second one that must end it.
import { spawn, type ChildProcess, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { STOP_SIGNALS } from '../io/stop-signals.js';
import { EXIT } from './exit.js';

const PROGRAM = fileURLToPath(new URL('program-main.js', import.meta.url));
/** Signals this close together count as one: npm passes on the Ctrl-C that the terminal has sent. */
const ECHO_MS = 200;
/** A terminal that closes is reported by the shell, and again by the system once the shell has gone. */
const HANG_UP_ECHO_MS = 2000;
const HINT_MS = 3000;
/** After a hang-up nobody is left to send a second signal. The largest match is saved well within this. */
const LAST_MS = 300_000;

/** Runs the command, and kills it on a second signal. Gives its exit code. */
export function supervise(): Promise<number> {
  let first: { signal: NodeJS.Signals; atMs: number } | undefined;
  // Unlike SCRUTINEER_SUPERVISOR, this stays the same through a relaunch.
  process.env.SCRUTINEER_COMMAND = String(process.pid);
  const force = (): boolean => child.kill('SIGKILL');
  const child = startChild([], (signal) => {
    if (!first) {
      first = { signal, atMs: performance.now() };
      setTimeout(force, LAST_MS).unref();
      if (signal === 'SIGINT' && process.stderr.isTTY) setTimeout(hint, HINT_MS).unref();
    }
    const echoMs = [first.signal, signal].includes('SIGHUP') ? HANG_UP_ECHO_MS : ECHO_MS;
    if (performance.now() - first.atMs > echoMs) force();
  });
  return exitCodeOf(child);
}

/** In the child: runs the command again, under more of Node's `flags`. */
export function relaunch(flags: readonly string[]): Promise<number> {
  return exitCodeOf(startChild(flags));
}

function startChild(
  flags: readonly string[],
  onSignal?: (signal: NodeJS.Signals) => void,
): ChildProcess {
  for (const signal of STOP_SIGNALS) {
    process.on(signal, () => {
      // On Windows the console tells every process itself, and `kill` would end the child outright.
      if (process.platform !== 'win32') child.kill(signal);
      onSignal?.(signal);
    });
  }
  const args = process.argv.slice(2);
  const child = spawn(process.execPath, [...process.execArgv, ...flags, PROGRAM, ...args], {
    stdio: descriptorsFor(args),
    env: { ...process.env, SCRUTINEER_SUPERVISOR: String(process.pid) },
  });
  return child;
}

async function exitCodeOf(child: ChildProcess): Promise<number> {
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  if (code !== null) return code;
  if (child.killed || STOP_SIGNALS.includes(signal)) return EXIT.interrupted;
  console.error(`Scrutineer was ended by ${signal}; it may have run out of memory.`);
  return EXIT.bug;
}

function hint(): void {
  console.error('\nStill stopping. Ctrl-C again ends it at once, and loses what is not yet saved.');
}

/** The standard three, and any that an argument names, as a shell's `<(command)` does. */
function descriptorsFor(args: readonly string[]): StdioOptions {
  const named = args.join(' ').matchAll(/\/(?:dev|proc\/self)\/fd\/(\d{1,3})\b/g);
  const passed = [0, 1, 2, ...Array.from(named, ([, fd]) => Number(fd))];
  return Array.from({ length: Math.max(...passed) + 1 }, (_, fd) =>
    passed.includes(fd) ? fd : 'ignore',
  );
}

/** In the child: dies if its supervisor is killed. A thread keeps the watch, as the main one may be stuck. */
export function followSupervisor(): void {
  const supervisor = Number(process.env.SCRUTINEER_SUPERVISOR);
  if (!supervisor) return;
  const watch = `setInterval(() => process.ppid === ${supervisor} || process.kill(process.pid, 'SIGKILL'), 100)`;
  new Worker(watch, { eval: true, execArgv: [], env: {} }).unref();
}
