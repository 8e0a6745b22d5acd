import { InputError, quoted } from '../../io/input-error.js';
import { keyOf, NO_BYTES } from '../../protocol/crypto.js';
import type { KernelId } from '../race/generated/race.js';
import type { Kernel, KernelName } from '../race/kernels/kernel.js';
import { KERNELS } from '../race/kernels/registry.js';
import type { Limits } from '../race/physics/limits.js';
import { maskOf } from '../race/samples.js';
import { canBeCut, checkFit, isDeterministic, readsWhatItDeclares } from './checks.js';
import { isModule, sourceOf, termOf, type KernelEntry } from './entries.js';
import type { LoadedKernel } from './loaded.js';
import { junkBatches } from './test-batches.js';

const PREFLIGHT_BATCHES = 20;

export interface LoadedKernels {
  /** For the charter. */
  ids: KernelId[];
  plugIns: LoadedKernel[];
}

/** Loads the entries' plug-ins, and sees that each can judge these `movers`. Throws an InputError. */
export async function loadKernels(
  entries: readonly KernelEntry[],
  movers: readonly Limits[],
  haveControls: boolean,
  load: (module: string) => Promise<LoadedKernel>,
): Promise<LoadedKernels> {
  const loaded: LoadedKernels = { ids: [], plugIns: [] };
  for (const entry of entries) {
    if (!isModule(entry)) {
      const { name, version } = KERNELS[sourceOf(entry) as KernelName];
      loaded.ids.push({ name, version, hash: NO_BYTES, options: '', ...termOf(entry) });
      continue;
    }
    const plugIn = keepOnce(await load(entry.module), loaded.plugIns);
    const options = plugIn.options(entry.options);
    const kernel = plugIn.kernel(options);
    preflight(kernel, plugIn.file, movers, haveControls);
    const { name, version, hash } = plugIn;
    const fields = maskOf(kernel.fields);
    const history = movers.reduce((most, limits) => Math.max(most, kernel.history(limits)), 1);
    loaded.ids.push({ name, version, hash, options, fields, history, ...termOf(entry) });
  }
  return loaded;
}

function keepOnce(plugIn: LoadedKernel, loaded: LoadedKernel[]): LoadedKernel {
  const namesake = loaded.find(({ name }) => name === plugIn.name);
  if (!namesake) loaded.push(plugIn);
  else if (keyOf(namesake.hash) !== keyOf(plugIn.hash)) {
    throw new InputError(
      { source: plugIn.file },
      `${namesake.file} is also named ${quoted(plugIn.name)}; give each plug-in its own name`,
    );
  }
  return namesake ?? plugIn;
}

function preflight(
  kernel: Kernel,
  file: string,
  movers: readonly Limits[],
  haveControls: boolean,
): void {
  if (!haveControls && kernel.fields.includes('controls'))
    throw new InputError({ source: file }, 'it reads controls, and tracks have none');
  for (const limits of movers) checkFit(kernel, limits, file);
  // Better to fail now than in mid-match, or to have honest referees convict each other.
  const batches = junkBatches(kernel, movers[0], PREFLIGHT_BATCHES).map((batch, i) => ({
    label: `junk batch ${i}`,
    flown: false,
    batch,
  }));
  for (const check of [readsWhatItDeclares, isDeterministic, canBeCut]) {
    const problem = check(kernel, batches);
    if (problem)
      throw new InputError({ source: file }, `referees might not agree under it: ${problem}`);
  }
}
