import { execFile } from 'node:child_process';

/** Runs a program to its end. */
export function execute(program, args, cwd = undefined) {
  return new Promise((resolve) =>
    execFile(program, args, { cwd }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    ),
  );
}
