import { CapabilityError, type BackendChoice, type BackendName } from '../backend.js';
import { probeAdapter, SAFE_FOR_GPU } from '../gpu/probe.js';
import { reasonOf } from '../../io/reason.js';
import { checkSpace } from './capacity.js';
import { cpuWorld } from './cpu.js';
import { openGpuWorld } from './gpu/world.js';
import { openStages } from './stages.js';
import type { Space, World } from './world.js';

export type WorldChoice = BackendChoice | { detect: BackendName; resolve: BackendName };
type Warn = (message: string) => void;

/** Below this, one core takes a few milliseconds over a tick, and a GPU takes seconds to start. */
const LEAST_BODIES_FOR_GPU = 50_000;

/** Throws a CapabilityError if what is chosen cannot run here. Only `auto` falls back, and warns. */
export async function openWorld(space: Space, choice: WorldChoice, warn: Warn): Promise<World> {
  checkSpace(space);
  if (choice === 'auto') return openAuto(space, warn);
  if (typeof choice === 'string') return openOn(space, choice, choice);
  return openOn(space, choice.detect, choice.resolve);
}

async function openOn(space: Space, detect: BackendName, resolve: BackendName): Promise<World> {
  if (detect === 'gpu' || resolve === 'gpu') {
    return openGpuWorld(space, { detect, resolve }).catch((error: unknown) => {
      if (error instanceof CapabilityError) throw error;
      const message = `this world does not work on the GPU (${reasonOf(error)}); use another backend`;
      throw new CapabilityError(message, { cause: error });
    });
  }
  const resolver = await openStages(resolve, space);
  if (detect === resolve) return cpuWorld(resolve, space, resolver, resolver);
  return cpuWorld(`${detect}+${resolve}`, space, await openStages(detect, space), resolver);
}

async function openAuto(space: Space, warn: Warn): Promise<World> {
  const orElse = (
    name: BackendName,
    spare: BackendName,
    open: () => Promise<World>,
  ): Promise<World> =>
    openOn(space, name, name).catch((error: unknown) => {
      warn(`using ${spare} in place of ${name}: ${reasonOf(error)}`);
      return open();
    });
  const onCpu = (): Promise<World> => orElse('simd', 'js', () => openOn(space, 'js', 'js'));
  const worthGpu = SAFE_FOR_GPU && space.bodies >= LEAST_BODIES_FOR_GPU && (await hasHardwareGpu());
  return worthGpu ? orElse('gpu', 'simd', onCpu) : onCpu();
}

function hasHardwareGpu(): Promise<boolean> {
  return probeAdapter().then(
    ({ software }) => !software,
    () => false,
  );
}
