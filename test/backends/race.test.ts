// On a clock that only the backends move, so that nothing here depends on this machine.
import { expect, it, vi } from 'vitest';
import { CapabilityError } from '../../backends/backend.js';
import { LEAST_RACED_SAMPLES, Race } from '../../backends/race.js';
import { KERNELS } from '../../kernels/registry.js';

function track({ gpuStartMs = 0, start = async () => true } = {}) {
  const clock = { ms: 0 };
  const picks = [];
  const entrant = (name, cost) => ({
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
  const simd = entrant('simd', (samples) => samples / 1e5);
  const gpu = entrant('gpu', (samples) => 0.9 + samples / 1e6);
  const race = new Race(simd, [{ backend: gpu, startMs: gpuStartMs }], () => clock.ms);
  /** Returns the share of the calls that went to the GPU. */
  async function call(samples, times) {
    for (let i = 0; i < times; i++)
      await race.judge([KERNELS.thrust], [{ length: samples + 1, lead: 1 }]);
    return picks.slice(-times).filter((name) => name === 'gpu').length / times;
  }
  return { race, gpu, call, clock };
}

it('finds the crossover by measuring it', async () => {
  const { race, call } = track();
  expect(await call(50_000, 200)).toBeLessThan(0.1);
  expect(await call(200_000, 200)).toBeGreaterThan(0.9);
  expect(await call(50_000, 200)).toBeLessThan(0.1);
  expect(race.name).toBe('gpu+simd');
});

it('follows a change, either way', async () => {
  const { gpu, call } = track();
  const { cost } = gpu;
  await call(1e6, 50);
  gpu.cost = () => 50;
  expect(await call(1e6, 200)).toBeLessThan(0.1);
  gpu.cost = cost;
  await call(1e6, 260);
  expect(await call(1e6, 200)).toBeGreaterThan(0.9);
});

it('is not misled by a cold first call', async () => {
  const { gpu, call } = track();
  const { cost } = gpu;
  gpu.cost = () => 100;
  await call(1e6, 1);
  gpu.cost = cost;
  await call(1e6, 7);
  expect(await call(1e6, 8)).toBe(1);
});

it('soon forgives a trial that went badly', async () => {
  const { gpu, call } = track();
  const { cost } = gpu;
  gpu.cost = () => 20;
  await call(1e6, 8);
  gpu.cost = cost;
  await call(1e6, 11);
  expect(await call(1e6, 10)).toBe(1);
});

it('starts nothing for small calls, however many', async () => {
  const { gpu, call } = track();
  await call(LEAST_RACED_SAMPLES - 1, 1000);
  expect(gpu.start).not.toHaveBeenCalled();
});

it('starts a challenger once calls have taken as long as that will', async () => {
  const { race, gpu, call } = track({ gpuStartMs: 1000 });
  await call(1e6, 95);
  expect(gpu.start).not.toHaveBeenCalled();
  await call(1e6, 10);
  expect(gpu.start).toHaveBeenCalledOnce();
  await race.close();
  expect(gpu.close).toHaveBeenCalledOnce();
});

it.each([
  ['is missing', () => Promise.reject(new CapabilityError('none'))],
  ['has failed', async () => false],
])('goes on without a challenger that %s', async (_, start) => {
  expect(await track({ start }).call(1e6, 100)).toBe(0);
});
