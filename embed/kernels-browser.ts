// `#kernels` in a page, where a plug-in is an object.
import { kernelFrom, type LoadedKernel } from '../games/plug-ins/loaded.js';
import type { AnyKernelModule } from '../games/plug-ins/module.js';
import { InputError, quoted } from '../io/input-error.js';
import { systemCrypto } from '../net/crypto.js';

const noFile = (path: string): string =>
  `a page cannot read the file ${quoted(path)}; import the module, and give its default export`;

// eslint-disable-next-line @typescript-eslint/require-await
export async function loadKernel(given: string | AnyKernelModule): Promise<LoadedKernel> {
  if (typeof given === 'string') throw new InputError({ source: 'kernel' }, noFile(given));
  return kernelFrom(given, (...parts) => systemCrypto.hash(...parts));
}

export function kernelFile(path: string, refusal: (problem: string) => Error): string {
  throw refusal(noFile(path));
}
