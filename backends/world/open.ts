import { CapabilityError, type BackendChoice, type BackendName } from '../backend.js';
import { checkSpace } from './capacity.js';
import { cpuWorld } from './cpu.js';
import { openStages } from './stages.js';
import type { Space, World } from './world.js';

export type WorldChoice = BackendChoice | { detect: BackendName; resolve: BackendName };

/** Throws a CapabilityError if what is chosen cannot run here. */
export async function openWorld(
  space: Space,
  choice: WorldChoice,
  warn: (message: string) => void,
): Promise<World> {
  checkSpace(space);
  if (choice === 'auto') return openWorld(space, 'simd', warn);
  const { detect, resolve } =
    typeof choice === 'string' ? { detect: choice, resolve: choice } : choice;
  if (detect === 'gpu' || resolve === 'gpu') throw new CapabilityError('no world runs on a GPU');
  const resolver = await openStages(resolve, space);
  if (detect === resolve) return cpuWorld(resolve, space, resolver, resolver);
  return cpuWorld(`${detect}+${resolve}`, space, await openStages(detect, space), resolver);
}
