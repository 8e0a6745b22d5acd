import { execFile } from 'node:child_process';
import { isMainThread } from 'node:worker_threads';
import { CapabilityError } from '../backend.js';
import { packageFile } from '../../io/package-file.js';
import type { ProbeAnswer } from './probe-main.js';

const PROBE = packageFile('dist', 'backends', 'gpu', 'probe-main.js');
const TIMEOUT_MS = 60_000;

/** A worker thread that has loaded Dawn can crash the process as it ends, so `auto` loads it in none. */
export const SAFE_FOR_GPU = isMainThread;

let answered: Promise<{ software: boolean }> | undefined;

/**
 * Looks for an adapter in a child process, and throws a CapabilityError if there is none. Dawn's
 * warnings cannot be switched off, and a broken driver can crash whoever loads it.
 */
export function probeAdapter(): Promise<{ software: boolean }> {
  return (answered ??= ask().catch((error: unknown) => {
    answered = undefined;
    throw error;
  }));
}

function ask(): Promise<{ software: boolean }> {
  return new Promise((resolve, reject) => {
    execFile(process.execPath, [PROBE], { timeout: TIMEOUT_MS }, (error, stdout) => {
      const line = /^\{"(?:software|refusal)":.*\}$/m.exec(stdout)?.[0];
      const answer = line
        ? (JSON.parse(line) as ProbeAnswer)
        : noAnswer(error?.signal ?? error?.code);
      if ('refusal' in answer) reject(new CapabilityError(answer.refusal));
      else resolve(answer);
    });
  });
}

function noAnswer(ending: string | number | null | undefined): ProbeAnswer {
  return {
    refusal: `the search for a WebGPU adapter ended with ${ending ?? 'no answer'}; run "node ${PROBE}" to see why`,
  };
}
