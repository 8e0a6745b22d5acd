import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DOMParser } from 'linkedom';
import { describe, expect, it, vi } from 'vitest';
import { openJs } from '../../backends/js/js.js';
import { SIMD_THREADS } from '../../backends/open.js';
import { openSimd } from '../../backends/simd/simd.js';
import { bench } from '../../bench/bench.js';
import { contenderOf } from '../../bench/contender.js';
import { Workload } from '../../bench/workload.js';
import { timeReplayBaselines, timeThrustBaselines } from '../../bench/native.js';
import { ratiosOf } from '../../bench/ratios.js';
import { raceLoad } from '../../bench/segments.js';
import { steppedContender } from '../../bench/stepped.js';
import { summarise } from '../../bench/timing.js';
import { KERNELS } from '../../games/race/kernels/registry.js';
import { packSegments, verdictOn } from '../../games/race/packed.js';
import { flipped } from '../backends/stepped.js';
import { hasGpu } from '../backends/has-gpu.js';
import { scrutineer } from '../support/cli.js';
import { needs } from '../support/needs.js';

const gpuPresent = await hasGpu();
const positive = expect.toSatisfy((value) => value > 0);
const workload = new Workload();

describe('the command', () => {
  it('times every kernel on every backend, and writes its plots', async () => {
    const out = mkdtempSync(join(tmpdir(), 'scrutineer-'));
    const { code, stdout } = await scrutineer([
      'bench',
      '--samples',
      '2001',
      '--bodies',
      '50',
      '--launches',
      '--json',
      '--out',
      out,
    ]);
    const result = JSON.parse(stdout);
    const timing = { median_ms: positive, cpu_ms: positive, warmup_ms: positive };
    expect([code, result.format]).toEqual([0, 1]);
    expect(result.results).toMatchObject(
      ['thrust', 'reach', 'replay', 'stepped'].flatMap((kernel) =>
        [
          { backend: 'js', threads: 1 },
          ...[...new Set([1, SIMD_THREADS])].map((threads) => ({
            backend: 'simd',
            threads,
          })),
          ...(gpuPresent ? [{ backend: 'gpu', resident_ms: positive }] : []),
          { backend: 'auto' },
        ].map((row) => ({
          kernel,
          ...timing,
          ...row,
          samples: kernel === 'stepped' ? 2040 : 2001,
        })),
      ),
    );
    expect(result.audits.filter(({ backend }) => backend === 'js')).toMatchObject(
      [
        ['audit', 40],
        ['audit', 2040],
        ['decode+audit', 40],
        ['decode+audit', 2040],
        ['hopper', 60],
        ['hopper', 2040],
      ].map(([kernel, samples]) => ({ kernel, samples, median_ms: positive })),
    );
    expect(result.world.results).toMatchObject(
      Array(gpuPresent ? 6 : 2).fill({ bodies: 50, ticks_per_s: positive }),
    );
    expect(result.physics.steps_per_s).toEqual(positive);
    expect(JSON.parse(readFileSync(join(out, 'bench.json'), 'utf8'))).toEqual(result);
    expect(readdirSync(out).sort()).toEqual([
      'bench.json',
      ...(gpuPresent ? ['launches.svg'] : []),
      'speed.svg',
    ]);
    const svg = new DOMParser().parseFromString(
      readFileSync(join(out, 'speed.svg'), 'utf8'),
      'image/svg+xml',
    );
    expect(svg.documentElement.textContent).toMatch(/● js.*● simd/s);
    for (const { samples_per_client, delay_s, median_ms } of result.launches) {
      expect(delay_s).toBeCloseTo(samples_per_client / 40 + median_ms / 1000, 9);
    }
  });

  it('draws tables, and names what is missing', async (context) => {
    needs(context, process.platform === 'linux', 'Vulkan as the only way to a GPU');
    const env = {
      VK_ICD_FILENAMES: '/none.json',
      VK_DRIVER_FILES: '/none.json',
      PATH: '',
      CI: '1',
    };
    const { stdout } = await scrutineer(['bench', '--samples', '1,2', '--bodies', '9'], { env });
    expect(stdout).toMatch(
      /replay[^]*like for like[^]*over js[^]*over all pairs[^]*gpu is unavailable: no[^]*no cc on the PATH/,
    );
    expect(stdout).not.toContain('\x1b');
  });

  it('times whole matches, and only when it is asked to', async () => {
    const { code, stdout } = await scrutineer([
      'bench',
      '--only',
      'matches',
      '--peers',
      '6,4',
      '--json',
    ]);
    const { matches, results, world, interrupted } = JSON.parse(stdout);
    expect([code, results, world, interrupted]).toEqual([0, [], null, false]);
    expect(matches).toMatchObject(
      [4, 6].map((peers) => ({ peers, wall_s: positive, detection_rate: 1, false_convictions: 0 })),
    );
    expect(await scrutineer(['bench', '--peers', '4'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--only matches'),
    });
  });

  it.each(['0', '-5', '1.5', 'many', '', '100000001', '1,000'])(
    'refuses --samples "%s"',
    async (samples) => {
      expect(await scrutineer(['bench', '--samples', samples])).toEqual({
        code: 2,
        stdout: '',
        stderr: expect.stringContaining('from 1 to 100000000'),
      });
    },
  );
});

it('keeps what it has measured when it is interrupted', async () => {
  const stop = new AbortController();
  const progress = (doing) => doing.includes('baselines') && stop.abort();
  const { interrupted, results } = await bench({ sizes: [10], signal: stop.signal, progress });
  expect(interrupted).toBe(true);
  expect(new Set(results.map(({ kernel }) => kernel))).toEqual(new Set(['thrust']));
});

it('gives no figure for a backend that disagrees', async () => {
  const js = openJs();
  const passesAll = {
    name: 'lenient',
    judge: async (...call) =>
      (await js.judge(...call)).map((row) => row.map((finding) => ({ ...finding, firstBad: -1 }))),
  };
  const job = {
    workload,
    kernels: [KERNELS.thrust],
    load: workload.load(10_000),
  };
  await contenderOf(js, job).call();
  await expect(contenderOf(passesAll, job).call()).rejects.toThrow('thrust on lenient disagrees');
});

it.each(['stepped', 'audit', 'decode+audit'])(
  'gives no figure for %s if a checksum is wrong',
  async (stage) => {
    const js = openJs();
    const replay = async (packed) => (await js.replay(packed)).with(-1, 7);
    await steppedContender(js, stage, 400).call();
    await expect(steppedContender({ name: 'hasty', replay }, stage, 400).call()).rejects.toThrow(
      'on hasty disagrees',
    );
  },
);

it('counts in a time the copy into the backend, as well as the judging', async () => {
  let nowMs = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
  const simd = await openSimd({ stagingBuffers: 3, stagingBytes: 1 });
  // A staging buffer starts to judge by resetting its cursor.
  const { store } = Atomics;
  vi.spyOn(Atomics, 'store').mockImplementation((...args) => ((nowMs += 1), store(...args)));
  const decode = (plane) => plane === 0 && (nowMs += 100);
  const source = { limits: workload.load(1)[0].limits, lead: 1, length: 9, decode };
  const job = {
    workload: { verify() {} },
    kernels: [KERNELS.thrust],
    load: [source, source, source],
  };
  expect((await contenderOf(simd, job).call()).wallMs).toBe(303);
});

it('summarises calls', () => {
  const calls = [5, 1, 2, 100, 3].map((wallMs) => ({ wallMs, cpuMs: 2 * wallMs }));
  expect(summarise({ wallMs: 9 }, calls)).toEqual({
    median_ms: 3,
    cpu_ms: 44.4,
    spread_ms: [2, 5],
    warmup_ms: 9,
    repeats: 5,
  });
});

it('takes each ratio the right way up, and only of times that start and end alike', () => {
  const row = (backend, median_ms, more) => ({
    kernel: 'thrust',
    backend,
    threads: 1,
    samples: 100,
    median_ms,
    ...more,
  });
  const results = [
    row('js', 60),
    row('simd', 20),
    row('simd', 10, { threads: 8 }),
    row('gpu', 8, { bytes_moved: 2000, resident_ms: 1 }),
    row('auto', 12, { threads: 8 }),
    row('js', 630, { samples: 1000 }),
  ];
  const baselines = {
    results: [
      { name: 'cuda-pageable', samples: 100, median_ms: 16 },
      { name: 'cuda-pinned', samples: 100, median_ms: 2 },
    ],
    bus_bytes_per_s: 1e6,
  };
  expect(ratiosOf(results, baselines, 100, 100)).toEqual(
    [
      ['speed of simd thrust, over js', 100, 3],
      ['speed of threaded simd thrust, over one thread', 100, 2],
      ['speed of gpu thrust, over CUDA from pageable memory', 100, 2],
      ['time over the best backend, at worst (auto thrust)', 100, 1.5],
      ['time over a tenth of the samples, at worst (js thrust)', 1000, 10.5],
    ].map(([what, samples, copied]) => ({ what, samples, copied })),
  );
});

it('finds the same cheaters with the C loop as with thrust', async (context) => {
  needs(context, spawnSync('cc', ['--version']).status === 0, 'a C compiler');
  const load = workload.load(50 * 4800);
  expect(
    load.filter((batch, b) => workload.reference(KERNELS.thrust, batch, b).firstBad !== -1),
  ).toHaveLength(3);
  const results = [];
  await timeThrustBaselines({ results, missing: [] }, workload, 50);
  expect(results.slice(0, 2)).toMatchObject(
    ['c', 'c-three-strides'].map((name) => ({ name, disagreements: 0, median_ms: positive })),
  );
});

it('gets the verdicts of the reference from the replay in C, whichever bit of a body is changed', async (context) => {
  needs(context, spawnSync('cc', ['--version']).status === 0, 'a C compiler');
  const flown = raceLoad(2 * 4800).packed.segments;
  const { body } = flown[50];
  const changed = Array.from({ length: 8 * body.length }, (_, bit) => ({
    ...flown[50],
    body: flipped(body, bit),
  }));
  const segments = [...flown, ...changed];
  const verdicts = segments.flatMap(verdictOn);
  verdicts[1] ^= 1;
  const results = [];
  await timeReplayBaselines({ results, missing: [] }, { packed: packSegments(segments), verdicts });
  expect(results[0]).toMatchObject({ name: 'c-stepped', disagreements: 1 });
});
