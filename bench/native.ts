// Builds and runs the baselines in C and CUDA, where there is a compiler for them.
import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { packageFile } from '../io/package-file.js';
import { reasonOf } from '../io/reason.js';
import { CLEAN, type Batch } from '../games/race/kernels/kernel.js';
import { KERNELS } from '../games/race/kernels/registry.js';
import { VERDICT_WORDS } from '../games/race/packed.js';
import { FINE_METRE, METRE } from '../games/race/physics/fixed.js';
import type { RaceLoad } from './segments.js';
import { CLIENT_TICKS, FLIGHTS, type Workload } from './workload.js';
import { summarise, type Call, type Timing } from './timing.js';

const COMPILERS = {
  c: { compiler: 'cc', flags: ['-O3', '-march=native'] },
  cu: { compiler: 'nvcc', flags: ['-O3'] },
};
/** Room for every verdict of the largest load, as text. */
const MOST_OUTPUT_BYTES = 1 << 26;
/** 1 km from the origin, rounding a position to a float can add 1% to an acceleration. */
const MARGIN = 1.05;
const POSITION_BYTES = 12;

export interface BaselineTiming extends Timing {
  name: string;
  samples: number;
  /** The clients on which its verdict is not that of `thrust`, or the segments on which it is not the reference's. */
  disagreements: number;
}

export interface Baselines {
  results: BaselineTiming[];
  /** The speed of a copy from pinned memory to the GPU. */
  bus_bytes_per_s: number | null;
  missing: { source: string; reason: string }[];
}

interface Line {
  name: string;
  calls: Call[];
  warmUps: number;
  verdicts: number[];
}

interface Programs {
  sources: string[];
  /** The file that is their first argument. */
  input: Uint8Array[];
  args: number[];
}

/** Adds Myrseth's method on positions. */
export async function timeThrustBaselines(
  baselines: Baselines,
  workload: Workload,
  clients: number,
  signal?: AbortSignal,
): Promise<void> {
  const samples = clients * CLIENT_TICKS;
  const load = workload.load(samples);
  const flights = load.slice(0, FLIGHTS);
  const { limits, length } = load[0];
  const cheats = load.map(
    (batch, b) => workload.reference(KERNELS.thrust, batch, b).firstBad !== CLEAN,
  );
  const rule = [limits.gravityZ / FINE_METRE, (MARGIN * limits.engine) / FINE_METRE];
  const programs = {
    sources: ['loop.c', 'blocks.cu'],
    input: flights.map(asFloats),
    args: [flights.length, clients, length, ...rule],
  };
  for (const { name, timing, verdicts } of await runAll(programs, baselines.missing, signal)) {
    const disagreements = cheats.filter((cheat, b) => cheat !== Boolean(verdicts[b])).length;
    if (name !== 'bus') baselines.results.push({ name, samples, ...timing, disagreements });
    else
      baselines.bus_bytes_per_s = (clients * length * POSITION_BYTES) / (timing.median_ms / 1000);
  }
}

/** Adds our own replay, on the bytes that the backends are given. */
export async function timeReplayBaselines(
  baselines: Baselines,
  { packed, ticks: samples, verdicts: due }: RaceLoad,
  signal?: AbortSignal,
): Promise<void> {
  const { starts, words, pages } = packed;
  const used = words.subarray(0, pages.at(-1)!.word);
  const programs = {
    sources: ['replay.c', 'replay.cu'],
    input: [starts, used].map((one) => new Uint8Array(one.buffer, one.byteOffset, one.byteLength)),
    args: [starts.length, used.length],
  };
  for (const { name, timing, verdicts } of await runAll(programs, baselines.missing, signal)) {
    const differs = (at: number): boolean => verdicts[at] !== due[at];
    const wrong = starts.filter(
      (_, i) => differs(VERDICT_WORDS * i) || differs(VERDICT_WORDS * i + 1),
    );
    baselines.results.push({ name, samples, ...timing, disagreements: wrong.length });
  }
}

/** A program that cannot be built or run is added to `missing`. */
async function runAll(
  { sources, input, args }: Programs,
  missing: Baselines['missing'],
  signal?: AbortSignal,
): Promise<{ name: string; timing: Timing; verdicts: number[] }[]> {
  const lines: Line[] = [];
  const folder = await mkdtemp(join(tmpdir(), 'scrutineer-bench-'));
  try {
    const [file, program] = [join(folder, 'input'), join(folder, 'baseline')];
    await writeFile(file, input);
    for (const source of sources) {
      const { compiler, flags } = source.endsWith('.cu') ? COMPILERS.cu : COMPILERS.c;
      try {
        await run(compiler, [...flags, packageFile('bench', source), '-o', program], signal);
        const output = await run(program, [file, ...args.map(String)], signal);
        for (const line of output.trim().split('\n')) lines.push(JSON.parse(line) as Line);
      } catch (error) {
        signal?.throwIfAborted();
        missing.push({ source, reason: reasonOf(error) });
      }
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
  return lines.map(({ name, calls, warmUps, verdicts }) => ({
    name,
    timing: summarise(calls[0], calls.slice(warmUps)),
    verdicts,
  }));
}

async function run(file: string, args: string[], signal?: AbortSignal): Promise<string> {
  try {
    return (await promisify(execFile)(file, args, { signal, maxBuffer: MOST_OUTPUT_BYTES })).stdout;
  } catch (cause) {
    const { code, stderr } = cause as { code?: unknown; stderr?: string };
    throw new Error(
      code === 'ENOENT' ? `there is no ${file} on the PATH` : stderr || reasonOf(cause),
      { cause },
    );
  }
}

function asFloats({ planes: { px, py, pz }, length }: Batch): Uint8Array {
  const floats = new Float32Array(3 * length);
  for (let i = 0; i < length; i++) floats.set([px[i] / METRE, py[i] / METRE, pz[i] / METRE], 3 * i);
  return new Uint8Array(floats.buffer);
}
