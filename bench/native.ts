// Builds and runs loop.c and blocks.cu, where there is a compiler for them.
import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { packageFile } from '../io/package-file.js';
import { reasonOf } from '../io/reason.js';
import { CLEAN, type Batch } from '../games/race/kernels/kernel.js';
import { KERNELS } from '../games/race/kernels/registry.js';
import { FINE_METRE, METRE } from '../games/race/physics/fixed.js';
import { CLIENT_TICKS, FLIGHTS, type Workload } from './workload.js';
import { summarise, type Call, type Timing } from './timing.js';

const PROGRAMS = [
  { source: 'loop.c', compiler: 'cc', flags: ['-O3', '-march=native'] },
  { source: 'blocks.cu', compiler: 'nvcc', flags: ['-O3'] },
];
/** 1 km from the origin, rounding a position to a float can add 1% to an acceleration. */
const MARGIN = 1.05;
const POSITION_BYTES = 12;

export interface BaselineTiming extends Timing {
  name: string;
  samples: number;
  /** The clients on which its verdict is not that of `thrust`. */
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

export async function timeBaselines(
  workload: Workload,
  clients: number,
  signal?: AbortSignal,
): Promise<Baselines> {
  const samples = clients * CLIENT_TICKS;
  const load = workload.load(samples);
  const flights = load.slice(0, FLIGHTS);
  const { limits, length } = load[0];
  const cheats = load.map(
    (batch, b) => workload.reference(KERNELS.thrust, batch, b).firstBad !== CLEAN,
  );
  const baselines: Baselines = { results: [], bus_bytes_per_s: null, missing: [] };

  function record({ name, calls, warmUps, verdicts }: Line): void {
    const timing = summarise(calls[0], calls.slice(warmUps));
    if (name === 'bus') {
      baselines.bus_bytes_per_s = (clients * length * POSITION_BYTES) / (timing.median_ms / 1000);
      return;
    }
    const disagreements = cheats.filter((cheat, b) => cheat !== Boolean(verdicts[b])).length;
    baselines.results.push({ name, samples, ...timing, disagreements });
  }

  const folder = await mkdtemp(join(tmpdir(), 'scrutineer-bench-'));
  try {
    const [input, program] = [join(folder, 'flights'), join(folder, 'baseline')];
    await writeFile(input, flights.map(asFloats));
    const rule = [limits.gravityZ / FINE_METRE, (MARGIN * limits.engine) / FINE_METRE];
    const args = [input, flights.length, clients, length, ...rule].map(String);
    for (const { source, compiler, flags } of PROGRAMS) {
      try {
        await run(compiler, [...flags, packageFile('bench', source), '-o', program], signal);
        const lines = (await run(program, args, signal)).trim().split('\n');
        for (const line of lines) record(JSON.parse(line) as Line);
      } catch (error) {
        signal?.throwIfAborted();
        baselines.missing.push({ source, reason: reasonOf(error) });
      }
    }
    return baselines;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function run(file: string, args: string[], signal?: AbortSignal): Promise<string> {
  try {
    return (await promisify(execFile)(file, args, { signal })).stdout;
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
