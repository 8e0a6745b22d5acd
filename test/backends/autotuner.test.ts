// On a clock that only the backends move, so that nothing here depends on this machine.
import { expect, it, vi } from 'vitest';
import { CapabilityError } from '../../backends/backend.js';
import { MIN_TUNED_SAMPLES, Autotuner } from '../../backends/autotuner.js';
import { KERNELS } from '../../games/race/kernels/registry.js';

function setUp({ gpuStartMs = 0, start = async () => true } = {}) {
  const clock = { ms: 0 };
  const picks = [];
  const fakeBackend = (name, cost) => ({
    name,
    cost,
    start: vi.fn(start),
    close: vi.fn(),
    async judge(_, [{ length }]) {
      picks.push(name);
      clock.ms += this.cost(length);
      return [];
    },
  });
  // They cross at 100,000 samples.
  const simd = fakeBackend('simd', (samples) => samples / 1e5);
  const gpu = fakeBackend('gpu', (samples) => 0.9 + samples / 1e6);
  const tuner = new Autotuner(simd, [{ backend: gpu, startMs: gpuStartMs }], () => clock.ms);
  /** Returns the share of the calls that went to the GPU. */
  async function call(samples, times) {
    for (let i = 0; i < times; i++)
      await tuner.judge([KERNELS.thrust], [{ length: samples + 1, lead: 1 }]);
    return picks.slice(-times).filter((name) => name === 'gpu').length / times;
  }
  return { tuner, gpu, call, clock };
}

it('finds the crossover by measuring it', async () => {
  const { tuner, call } = setUp();
  expect(await call(50_000, 1000)).toBeLessThan(0.05);
  expect(await call(200_000, 1000)).toBeGreaterThan(0.95);
  expect(await call(50_000, 1000)).toBeLessThan(0.05);
  expect(tuner.name).toBe('gpu+simd');
});

it('follows a change, either way', async () => {
  const { gpu, call } = setUp();
  const { cost } = gpu;
  await call(1e6, 20);
  gpu.cost = () => 50;
  expect(await call(1e6, 100)).toBeLessThan(0.1);
  gpu.cost = cost;
  await call(1e6, 100);
  expect(await call(1e6, 200)).toBeGreaterThan(0.9);
});

it.each([
  ['one very slow call', [100]],
  ['several slowish calls', [2.1, 2.1, 2.1, 2.1]],
])('is not misled by %s at the start', async (_, coldMs) => {
  const { tuner, gpu, call } = setUp();
  const { cost } = gpu;
  gpu.cost = (samples) => coldMs.shift() ?? cost(samples);
  do await call(200_000, 1);
  while (tuner.exploring);
  expect(await call(200_000, 20)).toBe(1);
});

it('keeps the fastest backend through a short slow spell', async () => {
  const { gpu, call } = setUp();
  const { cost } = gpu;
  await call(200_000, 30);
  const spellMs = [5, 5, 5, 5];
  gpu.cost = (samples) => spellMs.shift() ?? cost(samples);
  expect(await call(200_000, 20)).toBe(1);
});

it('says that a small call is no trial, even in the middle of one', async () => {
  const { tuner, call } = setUp();
  await call(200_000, 1);
  expect(tuner.exploring).toBe(true);
  await call(40, 1);
  expect(tuner.exploring).toBe(false);
});

it('starts nothing for small calls, however many', async () => {
  const { gpu, call } = setUp();
  await call(MIN_TUNED_SAMPLES - 1, 1000);
  expect(gpu.start).not.toHaveBeenCalled();
});

it('starts an alternative once calls have taken as long as that will', async () => {
  const { tuner, gpu, call } = setUp({ gpuStartMs: 1000 });
  await call(1e6, 95);
  expect(gpu.start).not.toHaveBeenCalled();
  await call(1e6, 10);
  expect(gpu.start).toHaveBeenCalledOnce();
  await tuner.close();
  expect(gpu.close).toHaveBeenCalledOnce();
});

it.each([
  ['is missing', () => Promise.reject(new CapabilityError('none'))],
  ['has failed', async () => false],
])('goes on without an alternative that %s', async (_, start) => {
  expect(await setUp({ start }).call(1e6, 100)).toBe(0);
});
