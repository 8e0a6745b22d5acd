// No plug-in goes through Redis. A job names it by its hash, and a worker's user supplies it.
import { hostname } from 'node:os';
import { basename } from 'node:path';
import { CapabilityError } from '../../backends/backend.js';
import { quoted } from '../../io/input-error.js';
import { checkRunnable, type AllowedFiles } from '../../sim/scenario/allowed.js';
import { filesOfModule, hashOf, readBytes, type FileHashes } from '../../sim/scenario/files.js';
import type { Scenario } from '../../sim/scenario/schema.js';

/**
 * The worker's own copy of the plug-in that a job calls `path`, with the hashes of that copy and of
 * its shader or imports. Throws a CapabilityError unless the copy is allowed, and both are the job's.
 */
export async function ownPlugIn(
  scenario: Scenario,
  path: string,
  wanted: FileHashes,
  allowed: AllowedFiles,
): Promise<{ module: string; files: FileHashes }> {
  const refusal = (advice: string): CapabilityError =>
    new CapabilityError(
      `the worker on ${hostname()} may not run the plug-in ${quoted(basename(path))}: ${advice}`,
    );
  const module = allowed.get(wanted[path]);
  // The user may have edited the copy since the worker started.
  if (!module || hashOf(readBytes(module)) !== wanted[path])
    throw refusal(
      "if you trust it, copy the sweep's file there, and start the worker with --allow FILE",
    );
  checkRunnable(module);

  const files: FileHashes = {};
  for (const file of await filesOfModule(scenario, module)) {
    files[file] = hashOf(readBytes(file));
    if (!Object.values(wanted).includes(files[file]))
      throw refusal(
        `the file given to --allow has another shader or import; copy the sweep's to ${file}`,
      );
  }
  return { module, files };
}
