// The figures worth quoting. Each is a ratio of two times from the same run, and both times run from
// samples in ordinary memory to verdicts in ordinary memory.
import type { Baselines } from './native.js';
import type { KernelTiming } from './sizes.js';
import type { Timing } from './timing.js';

export interface Ratio {
  what: string;
  samples: number;
  /** The ratio, with every copy counted on both sides. */
  copied: number;
}

/**
 * The ratios whose two sides were both timed. `js` is compared at `jsSamples`, the rest at
 * `samples`.
 */
export function ratiosOf(
  results: readonly KernelTiming[],
  baselines: Baselines,
  samples: number,
  jsSamples: number,
): Ratio[] {
  const ratios: Ratio[] = [];
  const row = (
    kernel: string,
    backend: string,
    at = samples,
    threaded = false,
  ): KernelTiming | undefined =>
    results.find(
      (r) =>
        r.kernel === kernel &&
        r.backend === backend &&
        r.samples === at &&
        r.threads > 1 === threaded,
    );
  const baseline = (name: string): Timing | undefined =>
    baselines.results.find((r) => r.name === name && r.samples === samples);

  function compare(
    what: string,
    ours: KernelTiming | undefined,
    other: Timing | undefined,
    of: (ours: Timing, other: Timing) => number,
  ): void {
    if (ours && other) ratios.push({ what, samples: ours.samples, copied: of(ours, other) });
  }
  const speed = (what: string, ours: KernelTiming | undefined, other: Timing | undefined): void =>
    compare(`speed of ${what}`, ours, other, (a, b) => b.median_ms / a.median_ms);

  const kernels = ['thrust', 'replay'];
  for (const k of kernels)
    speed(`simd ${k}, over js`, row(k, 'simd', jsSamples), row(k, 'js', jsSamples));
  speed('simd thrust, over the C loop', row('thrust', 'simd'), baseline('c'));
  speed('simd thrust, over C at three strides', row('thrust', 'simd'), baseline('c-three-strides'));
  for (const k of kernels)
    speed(`threaded simd ${k}, over one thread`, row(k, 'simd', samples, true), row(k, 'simd'));
  speed(
    'gpu thrust, over CUDA from pageable memory',
    row('thrust', 'gpu'),
    baseline('cuda-pageable'),
  );
  speed('gpu replay, over js', row('replay', 'gpu'), row('replay', 'js'));
  compare(
    'CPU time of gpu replay, over simd',
    row('replay', 'gpu'),
    row('replay', 'simd'),
    (a, b) => a.cpu_ms / b.cpu_ms,
  );
  const [gpu, simd] = [row('stepped', 'gpu'), row('stepped', 'simd')];
  speed('simd stepped, over js', simd, row('stepped', 'js'));
  speed('simd stepped, over the same in C', simd, baseline('c-stepped'));
  speed('threaded simd stepped, over one thread', row('stepped', 'simd', samples, true), simd);
  speed('gpu stepped, over js', gpu, row('stepped', 'js'));
  speed(
    'gpu stepped, over the same in CUDA from pageable memory',
    gpu,
    baseline('cuda-stepped-pageable'),
  );
  speed('gpu stepped, over thrust in CUDA from pageable memory', gpu, baseline('cuda-pageable'));
  return [...ratios, ...worstAuto(results), ...worstGrowth(results, samples)];
}

function worst(what: string, cases: [row: KernelTiming, ratio: number][]): Ratio[] {
  return cases
    .toSorted(([, a], [, b]) => b - a)
    .slice(0, 1)
    .map(([{ kernel, backend, samples }, copied]) => ({
      what: `${what}, at worst (${backend} ${kernel})`,
      samples,
      copied,
    }));
}

function worstAuto(results: readonly KernelTiming[]): Ratio[] {
  const autos = results.filter(({ backend }) => backend === 'auto');
  const best = ({ kernel, samples }: KernelTiming): number =>
    Math.min(
      ...results
        .filter((r) => r.kernel === kernel && r.samples === samples && r.backend !== 'auto')
        .map((r) => r.median_ms),
    );
  return worst(
    'time over the best backend',
    autos.map((auto) => [auto, auto.median_ms / best(auto)]),
  );
}

function worstGrowth(results: readonly KernelTiming[], samples: number): Ratio[] {
  const cases = results.flatMap((large): [KernelTiming, number][] => {
    const small = results.find(
      (r) =>
        r.kernel === large.kernel &&
        r.backend === large.backend &&
        r.threads === large.threads &&
        r.samples === samples,
    );
    return small && large.samples === 10 * samples
      ? [[large, large.median_ms / small.median_ms]]
      : [];
  });
  return worst('time over a tenth of the samples', cases);
}
