import { InputError, quoted } from '../../io/input-error.js';
import { reasonOf } from '../../io/reason.js';
import { TAG, type Bytes, type Crypto } from '../../protocol/crypto.js';
import { withDefaults } from '../options.js';
import type { PlugIn } from '../race/kernel-schedule.js';
import type { Kernel } from '../race/kernels/kernel.js';
import { adapt, type ModuleParts } from './adapt.js';
import { moduleShape, type KernelModule } from './module.js';
import { junkBatches, TEST_LIMITS } from './test-batches.js';

const HASHED_BATCHES = 50;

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
    /** The module, and its shader if it has one. */
    readonly files = [parts.file],
  ) {
    ({ name: this.name, version: this.version } = parts.module);
    this.file = parts.file;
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
 * An object has no file to hash. Its hash covers the text of its functions, and since they may read
 * constants from outside it, what it finds in seeded junk. Its shader is not used.
 */
export function kernelFrom(given: unknown, sha256: Crypto['hash']): LoadedKernel {
  const file = 'kernel';
  const parts: ModuleParts = {
    file,
    module: { ...validModule(file, given), wgsl: undefined },
    blame: (doing, thrown) => new InputError({ source: file }, `${doing}: ${reasonOf(thrown)}`),
  };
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
  return new LoadedKernel(parts, sha256(TAG.plugIn, new TextEncoder().encode(`\0${text}`)));
}

export function validModule(file: string, exported: unknown): KernelModule {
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
