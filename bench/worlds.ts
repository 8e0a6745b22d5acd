// Whole ticks of a crowd, with detection and resolution on the CPU and on the GPU.
import { createHash } from 'node:crypto';
import type { BackendName } from '../backends/backend.js';
import type { BackendHealth } from '../backends/diagnose.js';
import { probeAdapter } from '../backends/gpu/probe.js';
import { cpuWorld } from '../backends/world/cpu.js';
import { sortedPairs } from '../backends/world/gpu/self-test.js';
import { openGpuWorld } from '../backends/world/gpu/world.js';
import { openStages, type CpuName } from '../backends/world/stages.js';
import type { Space, World } from '../backends/world/world.js';
import { crowdOf, CROWDS, type Crowd } from './crowd.js';
import { CLOCK_RISE_MS } from './sizes.js';
import { timeAll, timed, type Call, type Timing } from './timing.js';

/** Up to here, every combination is timed. Past it, a software GPU or all pairs on a CPU take too long. */
const SMALL = 5000;
/** With no hardware GPU, a larger crowd is timed only if it is asked for. */
const MOST_UNASKED = 100_000;
const MOST_FOR_ALL_PAIRS = 1_000_000;
/** Bodies are scattered at random, and these ticks part those that overlap. */
const SETTLING_TICKS = 12;
const CHECKED_TICKS = 2;
/** A timed call has as many ticks as fit this time. */
const CALL_MS = 30;
/** The most ticks in a call, for each body across the cube. More would let the walls cool the crowd. */
const TICKS_PER_BODY_ACROSS = 10;

export interface Method {
  search: 'grid' | 'all-pairs';
  detect: BackendName;
  resolve: BackendName;
}

/** The times are those of one tick. */
export interface WorldTiming extends Method, Timing {
  bodies: number;
  /** How many ticks each timed call had. */
  ticks: number;
  /** The mean over those ticks. */
  contacts_per_tick: number;
  ticks_per_s: number;
}

export interface WorldBench {
  results: WorldTiming[];
  /** What was not timed, and why. */
  left_out: string[];
}

export interface WorldOptions {
  /** The default is those of CROWDS that this machine can time quickly. */
  bodies?: readonly number[];
  signal?: AbortSignal;
  progress(doing: string): void;
}

interface Hardware {
  cpu: CpuName;
  gpu: 'hardware' | 'software' | 'none';
}

/** Fills `bench` as it goes. Throws if two contenders disagree. */
export async function timeWorlds(
  bench: WorldBench,
  health: readonly BackendHealth[],
  options: WorldOptions,
): Promise<void> {
  const machine = await machineOf(health);
  const leaveOut = (what: string): void => {
    if (!bench.left_out.includes(what)) bench.left_out.push(what);
  };
  for (const bodies of [...new Set(options.bodies ?? CROWDS)].sort((a, b) => a - b)) {
    const named = `${bodies.toLocaleString('en-US')} bodies`;
    if (!options.bodies && machine.gpu !== 'hardware' && bodies > MOST_UNASKED) {
      leaveOut(`${named}, with no hardware GPU; --bodies ${bodies} times them on the CPU`);
      continue;
    }
    options.progress(`timing worlds of ${named}`);
    const methods = methodsFor(bodies, machine, leaveOut);
    const crowd = crowdOf(bodies);
    const worlds: World[] = [];
    try {
      for (const method of methods) worlds.push(await open(crowd.space, method));
      const warmUpMs = machine.gpu === 'hardware' ? CLOCK_RISE_MS : 0;
      const timings = await timeCrowd(worlds, crowd, warmUpMs, options.signal);
      bench.results.push(...timings.map((timing, i) => ({ bodies, ...methods[i], ...timing })));
    } finally {
      for (const world of worlds) await world.close();
    }
  }
}

async function machineOf(health: readonly BackendHealth[]): Promise<Hardware> {
  const works = (name: string): boolean =>
    health.some(({ backend, available }) => backend === name && available);
  const cpu = works('simd') ? 'simd' : 'js';
  if (!works('gpu')) return { cpu, gpu: 'none' };
  return { cpu, gpu: (await probeAdapter()).software ? 'software' : 'hardware' };
}

export function methodsFor(
  bodies: number,
  { cpu, gpu }: Hardware,
  leaveOut: (what: string) => void,
): Method[] {
  const grid = (detect: BackendName, resolve = detect): Method => ({
    search: 'grid',
    detect,
    resolve,
  });
  const allPairs = (on: BackendName): Method => ({ ...grid(on), search: 'all-pairs' });
  const past = (most: number): string => `past ${most.toLocaleString('en-US')} bodies`;
  const small = bodies <= SMALL;
  const onCpu = small ? [grid(cpu), allPairs(cpu)] : [grid(cpu)];
  if (!small) leaveOut(`all pairs on the CPU, and the mixed worlds, ${past(SMALL)}`);
  if (gpu === 'none' || (gpu === 'software' && !small)) {
    leaveOut(gpu === 'none' ? 'the GPU, which is unavailable' : `the software GPU ${past(SMALL)}`);
    return onCpu;
  }
  const mixed = small ? [grid('gpu', cpu), grid(cpu, 'gpu')] : [];
  if (bodies <= MOST_FOR_ALL_PAIRS) return [...onCpu, ...mixed, grid('gpu'), allPairs('gpu')];
  leaveOut(`all pairs on the GPU ${past(MOST_FOR_ALL_PAIRS)}`);
  return [...onCpu, grid('gpu')];
}

async function open(space: Space, { search, detect, resolve }: Method): Promise<World> {
  if (detect === 'gpu' || resolve === 'gpu')
    return openGpuWorld(space, { detect: search === 'grid' ? detect : search, resolve });
  const stages = await openStages(detect, space);
  if (search === 'grid') return cpuWorld(detect, space, stages, stages);
  const detector = { detect: stages.detectAllPairs.bind(stages) };
  return cpuWorld(`all-pairs+${resolve}`, space, detector, stages);
}

/** Every call starts from the same settled crowd, because walls would cool one that ran on. */
export async function timeCrowd(
  worlds: readonly World[],
  { space, bodies }: Crowd,
  warmUpMs: number,
  signal?: AbortSignal,
): Promise<Omit<WorldTiming, keyof Method | 'bodies'>[]> {
  const settler = worlds.find(({ name }) => name === 'gpu') ?? worlds[0];
  settler.write(0, bodies);
  await settler.step(SETTLING_TICKS);
  const start = await settler.read(0, space.bodies);
  const rewind = (world: World): Promise<void> => {
    world.write(0, start);
    // One untimed tick, so that the upload has finished.
    return world.step(1);
  };
  const agree = agreement(space);

  const mostTicks = Math.ceil(TICKS_PER_BODY_ACROSS * Math.cbrt(space.bodies));
  const ticksThatFit = ({ wallMs }: Call): number =>
    Math.min(mostTicks, Math.ceil(CALL_MS / wallMs));
  const run = async (world: World, ticks: number): Promise<Call> => {
    await rewind(world);
    const { wallMs, cpuMs } = await timed(() => world.step(ticks));
    return { wallMs: wallMs / ticks, cpuMs: cpuMs / ticks };
  };

  const byWorld = new Map<World, Timing & { ticks: number }>();
  for (const group of groupsOf(worlds)) {
    const entries = [];
    for (const world of group) {
      const checked = await run(world, CHECKED_TICKS);
      await agree(world, CHECKED_TICKS);
      // Twice, because the first estimate is mostly of cold code and of the trip to the GPU.
      const ticks = ticksThatFit(await run(world, ticksThatFit(checked)));
      // Warm up without a break: a GPU that waits for each rewind stays at its idle clock.
      const warmAt = performance.now() + (usesGpu(world) ? warmUpMs : 0);
      while (performance.now() < warmAt) await world.step(ticks);
      entries.push({ world, ticks, call: () => run(world, ticks) });
    }
    const times = await timeAll(entries, signal);
    for (const [i, { world, ticks }] of entries.entries()) {
      await agree(world, ticks);
      byWorld.set(world, { ticks, ...times[i] });
    }
  }
  const timings = worlds.map((world) => byWorld.get(world)!);

  await rewind(settler);
  const totals = [0];
  for (let tick = 0; timings.some(({ ticks }) => tick < ticks); tick++) {
    await settler.step(1);
    totals.push(totals[tick] + (await settler.pairs()).length / 2);
  }
  return timings.map((row) => ({
    contacts_per_tick: totals[row.ticks] / row.ticks,
    ticks_per_s: 1000 / row.median_ms,
    ...row,
  }));
}

function usesGpu({ name }: World): boolean {
  return name.includes('gpu');
}

/** Worlds on the CPU take turns. A GPU would slow its clock while it waited for its own. */
function groupsOf(worlds: readonly World[]): World[][] {
  return [worlds.filter((world) => !usesGpu(world)), ...worlds.filter(usesGpu).map((one) => [one])];
}

/** Compares each world's bodies, pushes and pairs with the first world that ran as many ticks. */
function agreement({ bodies }: Space): (world: World, ticks: number) => Promise<void> {
  const firsts = new Map<number, { name: string; digest: string }>();
  return async (world, ticks) => {
    const hash = createHash('sha256').update(sortedPairs(await world.pairs()));
    for (const columns of [await world.read(0, bodies), await world.pushes(0, bodies)])
      for (const column of Object.values(columns)) hash.update(column);
    const own = { name: world.name, digest: hash.digest('hex') };
    const first = firsts.get(ticks) ?? own;
    if (first.digest !== own.digest)
      throw new Error(`the ${own.name} world disagrees with ${first.name} on ${bodies} bodies`);
    firsts.set(ticks, first);
  };
}
