// The figures worth quoting, each a ratio of two times from the same run.
import type { Baselines } from './native.js';
import type { KernelTiming } from './sizes.js';
import type { Timing } from './timing.js';

export interface Ratio {
  what: string;
  samples: number;
  /** From the caller's own arrays. */
  copied: number;
  in_place: number | null;
}

/** Those that the run has both sides of. `js` is compared at `jsSamples`, and the rest at `samples`. */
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

  type Side = (Timing & Pick<KernelTiming, 'in_place'>) | undefined;
  function compare(
    what: string,
    ours: KernelTiming | undefined,
    other: Side,
    of: (ours: Timing, other: Timing) => number,
  ): void {
    if (!ours || !other) return;
    const inPlace = ours.in_place ? of(ours.in_place, other.in_place ?? other) : null;
    ratios.push({ what, samples: ours.samples, copied: of(ours, other), in_place: inPlace });
  }
  const speed = (what: string, ours: KernelTiming | undefined, other: Side): void =>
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
  speed('gpu thrust, over CUDA from pinned memory', row('thrust', 'gpu'), baseline('cuda-pinned'));
  speed('gpu replay, over js', row('replay', 'gpu'), row('replay', 'js'));
  for (const k of kernels) {
    const gpu = row(k, 'gpu');
    if (!gpu?.bytes_moved || !baselines.bus_bytes_per_s) continue;
    const busMs = (1000 * gpu.bytes_moved) / baselines.bus_bytes_per_s;
    compare(`time of gpu ${k}, over the bus alone`, gpu, gpu, (ours) => ours.median_ms / busMs);
  }
  compare(
    'CPU time of gpu replay, over simd',
    row('replay', 'gpu'),
    row('replay', 'simd'),
    (a, b) => a.cpu_ms / b.cpu_ms,
  );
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
      in_place: null,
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
