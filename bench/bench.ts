import { cpus } from 'node:os';
import { surveyBackends, type BackendHealth } from '../backends/diagnose.js';
import { sampleAt, type Batch } from '../games/race/kernels/kernel.js';
import { KERNELS } from '../games/race/kernels/registry.js';
import { step } from '../games/race/physics/step.js';
import { HOPPER_TICKS } from './hopper.js';
import { timeLaunches, type LaunchTiming } from './launches.js';
import { OpenBackends } from './backends.js';
import { CLIENT_TICKS, CLIENTS, Workload, FULL_LOAD, type PARTS } from './workload.js';
import { timeReplayBaselines, timeThrustBaselines, type Baselines } from './native.js';
import { ratiosOf, type Ratio } from './ratios.js';
import { raceLoad, SEGMENT_TICKS } from './segments.js';
import { timeJob, timeStage, type KernelTiming } from './sizes.js';
import type { Stage } from './stepped.js';
import { timeAll, timed, type Timing } from './timing.js';
import { timeWorlds, type WorldBench, type WorldOptions } from './worlds.js';

const MILLION = 1_000_000;
/** About as many segments as a large match judges in an epoch. */
const EPOCH_AUDITS = 2000;

export interface BenchOptions extends WorldOptions {
  /** `kernels` includes `stepped`. Matches are timed by lab/, so with those nothing is timed here. */
  only?: (typeof PARTS)[number];
  sizes: readonly number[];
  /** Whether to time launches of many sizes. Unless set, that is done on a hardware GPU. */
  launches?: boolean;
  /** Ends the benchmark early, with what has been measured. */
  signal?: AbortSignal;
}

export interface BenchResult {
  format: 1;
  /** The size at which the baselines, the fused kernels and most ratios are taken. */
  samples: number;
  machine: { cpu: string; node: string };
  backends: BackendHealth[];
  results: KernelTiming[];
  /** All three kernels in one call. */
  fused: KernelTiming[];
  /** Stepped segments through their game's own judge, by stage: one, an epoch's worth, and `samples` ticks. */
  audits: KernelTiming[];
  baselines: Baselines;
  launches: LaunchTiming[];
  ratios: Ratio[];
  /** The most that the process had held by the end of each size. */
  memory: { samples: number; peak_bytes: number }[];
  physics: (Timing & { steps_per_s: number }) | null;
  /** Null if only another part was asked for. */
  world: WorldBench | null;
  interrupted: boolean;
}

/** Throws if a backend's findings differ from the reference's, or two worlds disagree. */
export async function bench(options: BenchOptions): Promise<BenchResult> {
  const sizes = [...new Set(options.sizes)].sort((a, b) => a - b);
  const samples = sizes.findLast((size) => size <= FULL_LOAD) ?? sizes[0];
  options.progress('opening the backends');
  const result: BenchResult = {
    format: 1,
    samples,
    machine: { cpu: cpus().at(0)?.model ?? 'unknown', node: process.version },
    backends: await surveyBackends(),
    results: [],
    fused: [],
    audits: [],
    baselines: { results: [], bus_bytes_per_s: null, missing: [] },
    launches: [],
    ratios: [],
    memory: [],
    physics: null,
    world: (options.only ?? 'worlds') === 'worlds' ? { results: [], left_out: [] } : null,
    interrupted: false,
  };
  try {
    if (options.only !== 'worlds' && options.only !== 'matches') {
      const backends = new OpenBackends();
      try {
        await backends.open(result.backends);
        if (options.only !== 'stepped') await timeSamples(backends, { ...options, sizes }, result);
        await timeStepped(backends, { ...options, sizes }, result);
      } finally {
        await backends.close();
      }
    }
    if (result.world) await timeWorlds(result.world, result.backends, options);
  } catch (error) {
    if (!options.signal?.aborted) throw error;
    result.interrupted = true;
  }
  const jsSamples = sizes.includes(MILLION) ? MILLION : samples;
  return { ...result, ratios: ratiosOf(result.results, result.baselines, samples, jsSamples) };
}

async function timeStepped(
  backends: OpenBackends,
  options: BenchOptions,
  result: BenchResult,
): Promise<void> {
  const { sizes, signal } = options;
  const whole = (ticks: number, each: number, most: number): number =>
    each * Math.ceil(Math.min(ticks, most) / each);
  const inRace = (ticks: number): number => whole(ticks, SEGMENT_TICKS, FULL_LOAD);
  const time = async (rows: KernelTiming[], stage: Stage, all: number[]): Promise<void> => {
    for (const ticks of new Set(all)) {
      options.progress(`timing ${stage} on ${ticks.toLocaleString('en-US')} ticks`);
      rows.push(...(await timeStage(backends, stage, ticks, signal)));
    }
  };
  const { samples, results, audits } = result;
  await time(results, 'stepped', sizes.map(inRace));
  options.progress('building and timing the baselines');
  await timeReplayBaselines(result.baselines, raceLoad(inRace(samples)), signal);
  const ticks = [
    SEGMENT_TICKS,
    whole(samples, SEGMENT_TICKS, EPOCH_AUDITS * SEGMENT_TICKS),
    inRace(samples),
  ];
  await time(audits, 'audit', ticks);
  await time(audits, 'decode+audit', ticks);
  await time(audits, 'hopper', [
    HOPPER_TICKS,
    whole(samples, HOPPER_TICKS, EPOCH_AUDITS * HOPPER_TICKS),
  ]);
}

async function timeSamples(
  backends: OpenBackends,
  options: BenchOptions,
  result: BenchResult,
): Promise<void> {
  const { signal } = options;
  const workload = new Workload();
  // Not `contact`: these flights have no scene, and it would have nothing to do.
  const kernels = [KERNELS.thrust, KERNELS.reach, KERNELS.replay];
  const clients = Math.min(CLIENTS, Math.ceil(result.samples / CLIENT_TICKS));

  for (const samples of options.sizes) {
    const load = workload.load(samples);
    for (const kernel of kernels) {
      options.progress(`timing ${kernel.name} on ${samples.toLocaleString('en-US')} samples`);
      result.results.push(
        ...(await timeJob(backends, { workload, kernels: [kernel], load }, signal)),
      );
      if (samples !== result.samples || kernel !== KERNELS.thrust) continue;
      options.progress('building and timing the baselines');
      await timeThrustBaselines(result.baselines, workload, clients, signal);
    }
    if (samples === result.samples) {
      options.progress('timing the kernels fused');
      result.fused = await timeJob(backends, { workload, kernels, load }, signal);
    }
    result.memory.push({ samples, peak_bytes: 1024 * process.resourceUsage().maxRSS });
  }

  const gpu = backends.resident;
  if (gpu && (options.launches ?? !gpu.software)) {
    options.progress('timing launches');
    const simd = backends.opened.find(({ backend }) => backend === 'simd')?.streaming;
    result.launches = await timeLaunches(clients, simd, workload, signal);
  }

  options.progress('timing the physics');
  const [flight] = workload.load(CLIENT_TICKS);
  const [timing] = await timeAll([{ call: () => timed(() => flyAgain(flight)) }], signal);
  result.physics = { ...timing, steps_per_s: Math.round(CLIENT_TICKS / (timing.median_ms / 1000)) };
}

/** The physics alone: the recorded controls stand in for the pilot. */
function flyAgain({ planes, limits, length }: Batch): void {
  const ship = sampleAt(planes, 0);
  for (let tick = 1; tick < length; tick++) {
    ship.controls = planes.controls[tick];
    step(ship, limits);
  }
  if (ship.px !== planes.px[length - 1]) throw new Error('the same controls gave another flight');
}
