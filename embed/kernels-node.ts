// `#kernels` in Node, where a plug-in is an object or a file.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

export { loadKernel } from '../games/plug-ins/load.js';

/** The absolute path of a module that the rules name. */
export function kernelFile(path: string, refusal: (problem: string) => Error): string {
  if (existsSync(path)) return resolve(path);
  throw refusal(`there is no file ${resolve(path)}`);
}
