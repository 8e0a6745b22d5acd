import { describe, expect, it, vi } from 'vitest';
import { CapabilityError } from '../../backends/backend.js';
import { openGpu } from '../../backends/gpu/gpu.js';
import { Hybrid } from '../../backends/hybrid.js';
import { openJs } from '../../backends/js.js';
import { openSimd } from '../../backends/simd/simd.js';
import { needs } from '../support/needs.js';
import { ALL_KERNELS, reference, segments } from './batches.js';
import { hasGpu } from './has-gpu.js';

const gpuPresent = await hasGpu();
const batches = segments(3);
const expected = reference(ALL_KERNELS, batches);
const judge = (backend) => backend.judge(ALL_KERNELS, batches);

async function hybridOver(open, gpuFromSamples = 0) {
  const warn = vi.fn();
  return {
    warn,
    hybrid: new Hybrid({ cpu: await openSimd(), openGpu: open, gpuFromSamples, warn }),
  };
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
  it.each([
    ['passes everything', (finding) => (finding.firstBad = -1)],
    ['fails everything', (finding) => (finding.firstBad = Math.max(1, finding.firstBad))],
    ['is one bit out in a checksum', (finding) => (finding.checksum ^= 1)],
    ['loses a peak', (finding) => (finding.peaks[2] = 0)],
  ])('is never used if it %s', async (_, spoil) => {
    const wrong = standIn(spoil);
    const { hybrid, warn } = await hybridOver(async () => wrong);
    expect(await judge(hybrid)).toEqual(expected);
    expect(await judge(hybrid)).toEqual(expected);
    expect(hybrid.name).toBe('simd');
    expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringMatching(/self-test.*on simd/));
    expect(wrong.close).toHaveBeenCalledOnce();
  });
});

describe('a failing device', () => {
  it.for(['between calls', 'during calls'])(
    'is replaced when destroyed %s',
    async (when, context) => {
      needs(context, gpuPresent, 'a WebGPU adapter');
      const gpu = await openGpu();
      const { hybrid, warn } = await hybridOver(async () => gpu);
      expect(await judge(hybrid)).toEqual(expected);
      expect(hybrid.name).toBe('gpu');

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
      const answers = await Promise.all([judge(hybrid), judge(hybrid), judge(hybrid)]);
      expect([...answers, await judge(hybrid)]).toEqual(Array(4).fill(expected));
      expect(hybrid.name).toBe('gpu+simd');
      expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringMatching(/GPU failed.*on simd/));
      await hybrid.close();
    },
  );

  it('gives no findings after a validation error', async (context) => {
    needs(context, gpuPresent, 'a WebGPU adapter');
    const gpu = await openGpu({ capacity: { words: Infinity, pieces: 1e6 } });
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

  it('is not blamed for a malformed batch', async (context) => {
    needs(context, gpuPresent, 'a WebGPU adapter');
    const { hybrid, warn } = await hybridOver(openGpu);
    for (const malformed of [{ length: 73 }, { lead: 0 }]) {
      const call = hybrid.judge(ALL_KERNELS, [{ ...batches[0], ...malformed }]);
      await expect(call).rejects.toThrow(RangeError);
    }
    expect(await judge(hybrid)).toEqual(expected);
    expect(hybrid.name).toBe('gpu');
    expect(warn).not.toHaveBeenCalled();
    await hybrid.close();
  });
});

describe('choosing by size', () => {
  it('opens the GPU for the first large call, and only once', async () => {
    const gpu = standIn();
    const open = vi.fn(async () => gpu);
    const { hybrid } = await hybridOver(open, 3 * 40);
    await hybrid.judge(ALL_KERNELS, batches.slice(1));
    expect(open).not.toHaveBeenCalled();
    expect(await Promise.all([judge(hybrid), judge(hybrid)])).toEqual([expected, expected]);
    expect(open).toHaveBeenCalledOnce();
    await hybrid.close();
    expect(hybrid.name).toBe('simd+gpu');
    expect(gpu.close).toHaveBeenCalledOnce();
  });

  it('stays on the CPU, in silence, where there is no GPU', async () => {
    const { hybrid, warn } = await hybridOver(() => Promise.reject(new CapabilityError('none')));
    expect(await judge(hybrid)).toEqual(expected);
    expect(hybrid.name).toBe('simd');
    expect(warn).not.toHaveBeenCalled();
  });
});
