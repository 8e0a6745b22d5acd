import { describe, expect, it, vi } from 'vitest';
import { CapabilityError } from '../../backends/backend.js';
import { openGpu } from '../../backends/gpu/gpu.js';
import { Fallback } from '../../backends/fallback.js';
import { selfTested } from '../../backends/self-test.js';
import { flyShip } from '../../backends/honest-flights.js';
import { openJs } from '../../backends/js/js.js';
import { openSimd } from '../../backends/simd/simd.js';
import { packSegments, verdictOn } from '../../games/race/packed.js';
import { needs } from '../support/needs.js';
import { ALL_KERNELS, reference, segments } from './batches.js';
import { hasGpu } from './has-gpu.js';
import { segmentOf } from './stepped.js';

const gpuPresent = await hasGpu();
const batches = segments(3);
const expected = reference(ALL_KERNELS, batches);
const judge = (backend) => backend.judge(ALL_KERNELS, batches);
const stepped = [1, 2, 3].map((seed) => segmentOf(flyShip(seed, 40), seed));
const inEmptySpace = (segment) =>
  verdictOn({ ...segment, vicinity: segment.vicinity && { ...segment.vicinity, passages: [] } });

async function guard(openIt) {
  const warn = vi.fn();
  const open = async () => selfTested(await openIt());
  return { warn, guarded: new Fallback({ what: 'the GPU', open, spare: await openSimd(), warn }) };
}

/** The reference under the GPU's name, with `spoil` applied to each finding. */
function standIn(spoil = () => {}) {
  const judge = async (kernels, batches) => {
    const findings = reference(kernels, batches);
    findings.flat().forEach(spoil);
    return findings;
  };
  return { ...openJs(), name: 'gpu', judge, close: vi.fn(async () => {}) };
}

describe('a wrong GPU', () => {
  it('is never used if only its shader for calls with no scene is wrong', async () => {
    const [right, wrong] = [standIn(), standIn((finding) => (finding.checksum ^= 1))];
    const judge = (kernels, all) =>
      (all.some(({ limits }) => limits.scene) ? right : wrong).judge(kernels, all);
    const { guarded, warn } = await guard(async () => ({ ...right, judge }));
    expect(await guarded.judge(ALL_KERNELS, batches)).toEqual(expected);
    expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringMatching(/self-test.*on simd/));
  });

  it.each([
    ['passes everything', (finding) => (finding.firstBad = -1)],
    ['fails everything', (finding) => (finding.firstBad = Math.max(1, finding.firstBad))],
    ['is one bit out in a checksum', (finding) => (finding.checksum ^= 1)],
    ['loses a peak', (finding) => (finding.peaks[2] = 0)],
  ])('is never used if it %s', async (_, spoil) => {
    const wrong = standIn(spoil);
    const { guarded, warn } = await guard(async () => wrong);
    expect(await judge(guarded)).toEqual(expected);
    expect(await judge(guarded)).toEqual(expected);
    expect(guarded.name).toBe('simd');
    expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringMatching(/self-test.*on simd/));
    expect(wrong.close).toHaveBeenCalledOnce();
  });

  it.each([
    ['passes everything', ([, checksum]) => [-1, checksum]],
    ['names the tick before', ([tick, checksum]) => [tick > 1 ? tick - 1 : tick, checksum]],
    ['is one bit out in a checksum', ([tick, checksum]) => [tick, checksum ^ 1]],
    ['passes a malformed body', ([tick, checksum]) => [tick || -1, checksum]],
    ['ignores bodies', (_, one) => inEmptySpace(one)],
  ])('is never used if its replay of stepped segments %s', async (_, spoil) => {
    const replay = async ({ segments }) => segments.flatMap((one) => spoil(verdictOn(one), one));
    const { guarded, warn } = await guard(async () => ({ ...standIn(), replay }));
    expect([...(await guarded.replay(packSegments(stepped)))]).toEqual(stepped.flatMap(verdictOn));
    expect(guarded.name).toBe('simd');
    expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringMatching(/stepped.*self-test/));
  });
});

describe('a failing device', () => {
  it.for(['between calls', 'during calls'])(
    'is replaced when destroyed %s',
    async (when, context) => {
      needs(context, gpuPresent, 'a WebGPU adapter');
      const gpu = await openGpu();
      const { guarded, warn } = await guard(async () => gpu);
      expect(await judge(guarded)).toEqual(expected);
      expect(guarded.name).toBe('gpu');

      const { gpuDevice } = gpu;
      if (when === 'between calls') gpuDevice.destroy();
      else {
        const submit = gpuDevice.queue.submit.bind(gpuDevice.queue);
        const queue = {
          submit(commands) {
            submit(commands);
            queueMicrotask(() => gpuDevice.destroy());
          },
        };
        Object.defineProperty(gpuDevice, 'queue', { value: queue });
      }
      const answers = await Promise.all([judge(guarded), judge(guarded), judge(guarded)]);
      expect([...answers, await judge(guarded)]).toEqual(Array(4).fill(expected));
      expect(guarded.name).toBe('gpu+simd');
      expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringMatching(/GPU failed.*on simd/));
      await guarded.close();
    },
  );

  it('gives no findings after a validation error', async (context) => {
    needs(context, gpuPresent, 'a WebGPU adapter');
    const gpu = await openGpu({ stagingBytes: Infinity, pieces: 1e6 });
    const tooMany = gpu.gpuDevice.limits.maxComputeWorkgroupsPerDimension + 1;
    const call = gpu.judge([ALL_KERNELS[0]], Array(tooMany).fill(batches[0]));
    await expect(call).rejects.toThrow(/workgroup count/i);
    expect(await judge(gpu)).toEqual(expected);
    await gpu.close();
  });

  it('gives no findings when work is dropped without an error', async (context) => {
    needs(context, gpuPresent, 'a WebGPU adapter');
    const gpu = await openGpu();
    await judge(gpu);
    Object.defineProperty(gpu.gpuDevice, 'queue', { value: { submit() {} } });
    await expect(judge(gpu)).rejects.toThrow('a kernel did not run');
    await gpu.close();
  });

  it('gives no findings when a replay is dropped without an error', async (context) => {
    needs(context, gpuPresent, 'a WebGPU adapter');
    const gpu = await openGpu();
    await gpu.replay(packSegments(stepped));
    Object.defineProperty(gpu.gpuDevice, 'queue', { value: { submit() {} } });
    await expect(gpu.replay(packSegments(stepped))).rejects.toThrow('a kernel did not run');
    await gpu.close();
  });

  it('is not blamed for a malformed batch', async (context) => {
    needs(context, gpuPresent, 'a WebGPU adapter');
    const { guarded, warn } = await guard(openGpu);
    for (const malformed of [{ length: 73 }, { lead: 0 }]) {
      const call = guarded.judge(ALL_KERNELS, [{ ...batches[0], ...malformed }]);
      await expect(call).rejects.toThrow(RangeError);
    }
    expect(await judge(guarded)).toEqual(expected);
    expect(guarded.name).toBe('gpu');
    expect(warn).not.toHaveBeenCalled();
    await guarded.close();
  });
});

describe('a missing device', () => {
  it('stays on the CPU, in silence, where there is no GPU', async () => {
    const { guarded, warn } = await guard(() => Promise.reject(new CapabilityError('none')));
    expect(await judge(guarded)).toEqual(expected);
    expect(guarded.name).toBe('simd');
    expect(warn).not.toHaveBeenCalled();
  });
});
