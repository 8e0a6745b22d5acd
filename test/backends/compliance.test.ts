import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { openGpu } from '../../backends/gpu/gpu.js';
import { openBackend } from '../../backends/open.js';
import { openSimd } from '../../backends/simd/simd.js';
import { KERNELS } from '../../games/race/kernels/registry.js';
import { limitsFor } from '../support/flying.js';
import { needs } from '../support/needs.js';
import * as some from './batches.js';
import { complianceCases } from './compliance-cases.js';
import { hasGpu } from './has-gpu.js';

const { reference } = some;
const gpuPresent = await hasGpu();

// A fallback gives the right findings too, so it must fail the test by itself.
const open = (choice) => () => openBackend(choice, (warning) => expect.fail(warning));

const openSmallGpu = () => openGpu({ stagingBytes: 120_000, pieces: 7, lanes: 128 });

describe.each([
  ['js', 'js', open('js'), 1],
  ['simd, as auto opens it', 'simd', open('auto'), 1],
  ['gpu', 'gpu', open('gpu'), 1],
  // These run the kernels above and only split the work differently, so fewer draws will do.
  ['gpu with small limits', 'gpu', openSmallGpu, 0.3],
  ['simd on threads', 'simd', () => openSimd({ threads: 3 }), 0.3],
])('%s', (_, name, openIt, share) => {
  const available = name !== 'gpu' || gpuPresent;
  const opened = {};
  beforeAll(async () => void (opened.backend = available ? await openIt() : undefined));
  beforeEach((context) => needs(context, available, 'a WebGPU adapter'));
  afterAll(() => opened.backend?.close());

  complianceCases({ describe, it, expect }, opened, name, share);
});

it('runs more batches than one dispatch can hold', async (context) => {
  needs(context, gpuPresent, 'a WebGPU adapter');
  const gpu = await openGpu({ stagingBytes: Infinity, lanes: 1 });
  const kinds = Array.from({ length: 11 }, (_, seed) => some.junk(limitsFor(), 3, 2, seed));
  const length = gpu.gpuDevice.limits.maxComputeWorkgroupsPerDimension + 5;
  const batches = Array.from({ length }, (_, i) => kinds[i % kinds.length]);
  const findings = await gpu.judge([KERNELS.thrust], batches).finally(() => gpu.close());
  expect(JSON.stringify(findings)).toBe(JSON.stringify(reference([KERNELS.thrust], batches)));
});
