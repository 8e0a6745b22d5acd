import { createHash } from 'node:crypto';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { readText } from '../../io/files.js';
import { InputError, quoted } from '../../io/input-error.js';
import { TAG, type Bytes } from '../../protocol/crypto.js';
import type { PlugIn } from '../race/kernel-schedule.js';
import type { Kernel } from '../race/kernels/kernel.js';
import { adapt, type ModuleParts } from './adapt.js';
import { importError } from './module-error.js';
import { moduleShape, type AnyKernelModule, type KernelModule } from './module.js';
import { junkBatches, TEST_LIMITS } from './test-batches.js';
import { withDefaults } from '../options.js';

const MAX_FILE_BYTES = 1024 * 1024;
const HASHED_BATCHES = 50;
const UNRESOLVABLE = ['ERR_UNSUPPORTED_RESOLVE_REQUEST', 'ERR_INVALID_URL'];

/** A user's module, once it has been run and found to have the right shape. */
export class LoadedKernel implements PlugIn {
  readonly name: string;
  readonly version: number;
  readonly file: string;
  /** The last error of its `judge`. A match goes on after one, and the run reports it afterwards. */
  failure?: InputError;
  private readonly kernels = new Map<string, Kernel>();

  constructor(
    private readonly parts: ModuleParts,
    readonly hash: Bytes,
  ) {
    ({ name: this.name, version: this.version } = parts.module);
    this.file = parts.file;
  }

  /** The module, and its shader if it has one. */
  get files(): string[] {
    const { wgsl } = this.parts.module;
    return wgsl ? [this.file, resolve(dirname(this.file), wgsl)] : [this.file];
  }

  /** As a charter holds them: JSON, with the defaults filled in. Throws an InputError. */
  options(given: unknown): string {
    return JSON.stringify(withDefaults(this.file, this.parts.module.options ?? {}, given));
  }

  kernel(options: string, name = this.name): Kernel {
    const key = `${name} ${options}`;
    let kernel = this.kernels.get(key);
    if (!kernel) this.kernels.set(key, (kernel = this.adapted(options, name)));
    return kernel;
  }

  private adapted(options: string, name: string): Kernel {
    const { file, module } = this.parts;
    let given: unknown;
    try {
      given = JSON.parse(options);
    } catch {
      throw new InputError({ source: file }, `its options, ${quoted(options)}, are not JSON`);
    }
    const chosen = withDefaults(file, module.options ?? {}, given);
    return adapt(this.parts, name, chosen, (error) => (this.failure = error));
  }
}

/**
 * Runs the plug-in module at a path, with all the rights of this process; or takes one that the program
 * has imported itself. Throws an InputError.
 */
export async function loadKernel(given: string | AnyKernelModule): Promise<LoadedKernel> {
  if (typeof given !== 'string') return kernelFrom(given);
  const file = resolve(given);
  const code = readText(file, MAX_FILE_BYTES);
  const module = validModule(file, await defaultExportOf(file, code));
  const shader = module.wgsl && readText(resolve(dirname(file), module.wgsl), MAX_FILE_BYTES);
  // Neither text can hold a NUL, so no other pair joins into the same bytes.
  const hash = new Uint8Array(
    createHash('sha256')
      .update(TAG.plugIn)
      .update(`${code}\0${shader ?? ''}`)
      .digest(),
  );
  return new LoadedKernel({ file, module, shader }, hash);
}

/**
 * An object has no file to hash. Its hash covers the text of its functions, and since they may read
 * constants from outside it, what it finds in seeded junk. Its shader is not used.
 */
function kernelFrom(given: unknown): LoadedKernel {
  const file = 'kernel';
  const parts = { file, module: { ...validModule(file, given), wgsl: undefined } };
  const unhashed = new LoadedKernel(parts, new Uint8Array());
  const kernel = unhashed.kernel(unhashed.options({}));
  const findings = TEST_LIMITS.map((limits) => {
    try {
      return junkBatches(kernel, limits, HASHED_BATCHES).map((batch) => kernel.judge(batch));
    } catch {
      // A plug-in may refuse some limits.
      return [];
    }
  });
  const text = JSON.stringify([parts.module, findings], (_, value: unknown) =>
    typeof value === 'function' ? String(value) : value,
  );
  const hash = createHash('sha256').update(TAG.plugIn).update(`\0${text}`).digest();
  return new LoadedKernel(parts, new Uint8Array(hash));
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

function validModule(file: string, exported: unknown): KernelModule {
  if (typeof exported !== 'object' || exported === null) {
    throw new InputError(
      { source: file },
      'a plug-in has an object as its default export: export default { name, version, fields, judge }',
    );
  }
  const issues = moduleShape.safeParse(exported).error?.issues;
  if (!issues) return exported as KernelModule;
  // A mistyped key often explains the other complaints.
  const { path, message } = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  throw new InputError({ source: file }, `${['default', ...path].join('.')}: ${message}`);
}
