import * as Plot from '@observablehq/plot';
import type { BenchResult } from '../bench/bench.js';
import { labelOf } from './bench.js';
import { heading, PALETTE, svgOf } from './svg.js';

const FRAME = { width: 960, height: 440, marginTop: 84, marginLeft: 56, marginBottom: 44 };
const HEADING_LEFT = 48;
const PLOTTED_BASELINES: Record<string, { kernel: string; series: string }> = {
  c: { kernel: 'thrust', series: 'C loop' },
  'cuda-pageable': { kernel: 'thrust', series: 'CUDA, pageable' },
  'c-stepped': { kernel: 'stepped', series: 'C loop' },
  'cuda-stepped-pageable': { kernel: 'stepped', series: 'CUDA, pageable' },
};

/** The SVG of each plot, by file name. */
export function plotsOf(result: BenchResult): Record<string, string> {
  return {
    ...(result.results.length > 0 && { 'speed.svg': speedPlot(result) }),
    ...(result.launches.length > 0 && { 'launches.svg': launchPlot(result) }),
  };
}

function speedPlot({ results, baselines }: BenchResult): string {
  const rate = (samples: number, ms: number): number => samples / ms / 1000;
  const points = results
    .filter(({ backend }) => backend !== 'auto')
    .map((row) => ({
      kernel: row.kernel,
      series: labelOf(row),
      samples: row.samples,
      rate: rate(row.samples, row.median_ms),
    }));
  const others = baselines.results
    .filter(({ name }) => name in PLOTTED_BASELINES)
    .map(({ name, samples, median_ms }) => ({
      ...PLOTTED_BASELINES[name],
      samples,
      rate: rate(samples, median_ms),
    }));
  const series = [...new Set([...points, ...others].map((point) => point.series))];
  const at = { x: 'samples', y: 'rate', fx: 'kernel' };
  return svgOf({
    ...FRAME,
    x: {
      type: 'log',
      label: 'samples in one call',
      labelAnchor: 'center',
      ticks: 4,
      tickFormat: '~s',
      inset: 10,
    },
    y: {
      type: 'log',
      label: 'million samples a second',
      labelAnchor: 'center',
      grid: true,
      inset: 10,
    },
    fx: { label: null, domain: [...new Set(results.map(({ kernel }) => kernel))] },
    color: { domain: series, range: PALETTE },
    marks: [
      ...heading(
        'Kernel speed, from ordinary memory to verdicts in ordinary memory',
        series,
        HEADING_LEFT,
      ),
      Plot.frame({ stroke: '#ccc' }),
      Plot.line(points, { ...at, stroke: 'series', z: 'series', marker: 'dot' }),
      Plot.dot(others, { ...at, fill: 'series', symbol: 'diamond', r: 5 }),
    ],
  });
}

function launchPlot({ launches }: BenchResult): string {
  const points = launches.flatMap((launch) =>
    Object.entries({
      'from host memory': launch.median_ms,
      'resident on the GPU': launch.resident_ms,
    })
      .filter(([, ms]) => ms !== null)
      .map(([panel, ms]) => ({
        panel,
        series: launch.workgroup_size ? `${launch.workgroup_size} lanes` : 'simd',
        delay: launch.delay_s,
        ns: (1e6 * ms!) / (launch.clients * launch.samples_per_client),
      })),
  );
  const series = [...new Set(points.map((point) => point.series))];
  return svgOf({
    ...FRAME,
    x: { type: 'log', label: 'delay of a launch, s', labelAnchor: 'center', inset: 10 },
    y: {
      type: 'log',
      label: 'ns a sample',
      labelAnchor: 'center',
      grid: true,
      inset: 10,
      tickFormat: '~g',
    },
    fx: { label: null },
    color: { domain: series, range: PALETTE },
    marks: [
      ...heading(
        `What waiting for a larger launch buys: thrust for ${launches[0].clients} clients`,
        series,
        HEADING_LEFT,
      ),
      Plot.frame({ stroke: '#ccc' }),
      Plot.line(points, {
        x: 'delay',
        y: 'ns',
        fx: 'panel',
        stroke: 'series',
        z: 'series',
        marker: 'dot',
      }),
    ],
  });
}
