import { createHash } from 'node:crypto';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { readText } from '../../io/files.js';
import { InputError } from '../../io/input-error.js';
import { TAG, type Bytes } from '../../protocol/crypto.js';
import { kernelFrom, LoadedKernel, validModule } from './loaded.js';
import { importError, moduleError } from './module-error.js';
import type { AnyKernelModule } from './module.js';

const MAX_FILE_BYTES = 1024 * 1024;
const UNRESOLVABLE = ['ERR_UNSUPPORTED_RESOLVE_REQUEST', 'ERR_INVALID_URL'];

/**
 * Runs the plug-in module at a path, with all the rights of this process; or takes one that the program
 * has imported itself. Throws an InputError.
 */
export async function loadKernel(given: string | AnyKernelModule): Promise<LoadedKernel> {
  if (typeof given !== 'string') return kernelFrom(given, sha256);
  const file = resolve(given);
  const code = readText(file, MAX_FILE_BYTES);
  const module = validModule(file, await defaultExportOf(file, code));
  const shaderFile = module.wgsl && resolve(dirname(file), module.wgsl);
  const shader = shaderFile && readText(shaderFile, MAX_FILE_BYTES);
  // Neither text can hold a NUL, so no other pair joins into the same bytes.
  const hash = sha256(TAG.plugIn, Buffer.from(`${code}\0${shader ?? ''}`));
  const blame = (doing: string, thrown: unknown): InputError => moduleError(file, doing, thrown);
  const files = shaderFile ? [file, shaderFile] : [file];
  return new LoadedKernel({ file, module, shader, blame }, hash, files);
}

function sha256(...parts: Uint8Array[]): Bytes {
  return new Uint8Array(createHash('sha256').update(Buffer.concat(parts)).digest());
}

/** Imports the text and not the path, so that what runs is what is hashed, and no file beside it. */
async function defaultExportOf(file: string, code: string): Promise<unknown> {
  const named = `${code}\n//# sourceURL=${pathToFileURL(file).href}`;
  const url = `data:text/javascript;base64,${Buffer.from(named).toString('base64')}`;
  try {
    const { default: exported } = (await import(url)) as { default?: unknown };
    // Read once and here, so that a getter can neither throw later nor change its answer.
    return typeof exported === 'object' && exported !== null ? { ...exported } : exported;
  } catch (error) {
    if (UNRESOLVABLE.includes((error as NodeJS.ErrnoException | undefined)?.code ?? '')) {
      throw new InputError(
        { source: file },
        "a plug-in's hash covers this file and its shader alone, so it cannot import or locate another; bundle what it needs into it",
      );
    }
    throw importError(file, code, error);
  }
}
