import type { BackendName } from '../../backend.js';
import { checkSpace, MAX_PAIRS } from '../capacity.js';
import { cpuWorld } from '../cpu.js';
import { openStages, type CpuName } from '../stages.js';
import type { Pairs, Space, World } from '../world.js';
import { Program, type DetectPass } from './program.js';
import { Resident } from './resident.js';
import { selfTest } from './self-test.js';

export interface GpuWorldOptions {
  /** `all-pairs` is the GPU with no grid, to measure the grid against. */
  detect: BackendName | 'all-pairs';
  resolve: BackendName;
  /** A tick with more is a CapabilityError, and moves nothing. */
  mostPairs?: number;
}

type Stepped = Omit<World, 'name' | 'close'>;

/** Self-tested. Throws a CapabilityError if there is no adapter. */
export async function openGpuWorld(space: Space, options: GpuWorldOptions): Promise<World> {
  const { detect, resolve } = options;
  checkSpace(space);
  if (resolve !== 'gpu' && detect !== 'gpu')
    throw new RangeError(`${detect}+${resolve} is not a world on the GPU`);
  const program = await Program.acquire();
  try {
    const detectPass = detectPassOf(options);
    if (!program.trials.has(detectPass)) {
      const open = (trial: Space): Promise<World> =>
        assemble(program, trial, { detect, resolve: 'gpu' });
      program.trials.set(detectPass, selfTest(open));
    }
    await program.trials.get(detectPass);
    return await assemble(program, space, options, () => program.release());
  } catch (error) {
    await program.release();
    throw error;
  }
}

function detectPassOf({ detect }: GpuWorldOptions): DetectPass {
  return detect === 'gpu' ? 'search' : detect === 'all-pairs' ? 'tryAll' : 'countCrowds';
}

async function assemble(
  program: Program,
  space: Space,
  options: GpuWorldOptions,
  release?: () => Promise<void>,
): Promise<World> {
  const { detect, resolve, mostPairs = MAX_PAIRS } = options;
  const resident = await program.checked(() => new Resident(program, space, mostPairs));
  const stepped =
    resolve !== 'gpu'
      ? await resolvedOnCpu(resident, space, resolve)
      : await resolvedOnGpu(resident, space, options);
  let closed = false;
  const open = (): Stepped => {
    if (closed) throw new Error('the world is closed');
    return stepped;
  };
  return {
    name: detect === resolve ? resolve : `${detect}+${resolve}`,
    write: (first, bodies) => open().write(first, bodies),
    step: async (ticks) => open().step(ticks),
    read: async (first, count) => open().read(first, count),
    pushes: async (first, count) => open().pushes(first, count),
    pairs: async () => open().pairs(),
    async close() {
      if (closed) return;
      closed = true;
      resident.destroy();
      await release?.();
    },
  };
}

/** The bodies live on the GPU. A detector on the CPU is sent them on every tick. */
async function resolvedOnGpu(
  resident: Resident,
  space: Space,
  options: GpuWorldOptions,
): Promise<Stepped> {
  const { detect, mostPairs } = options;
  const detector =
    detect === 'gpu' || detect === 'all-pairs'
      ? undefined
      : await openStages(detect, space, mostPairs);
  return {
    write: (first, bodies) => resident.write(first, bodies),
    async step(ticks) {
      if (!detector) return resident.step(ticks, detectPassOf(options));
      for (let tick = 0; tick < ticks; tick++)
        await resident.resolve(detector.detect(await resident.read(0, space.bodies)));
    },
    read: (first, count) => resident.read(first, count),
    pushes: (first, count) => resident.pushes(first, count),
    pairs: () => resident.pairs(),
  };
}

/** The bodies live on the CPU, and the GPU is sent them on every tick. */
async function resolvedOnCpu(resident: Resident, space: Space, name: CpuName): Promise<Stepped> {
  const resolver = await openStages(name, space);
  let pairs: Pairs;
  const world = cpuWorld(name, space, { detect: () => pairs }, resolver);
  return {
    ...world,
    async step(ticks) {
      for (let tick = 0; tick < ticks; tick++) {
        resident.write(0, resolver.bodies);
        pairs = await resident.detect();
        await world.step(1);
      }
    },
  };
}
