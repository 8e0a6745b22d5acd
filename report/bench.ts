import type { Colors } from 'picocolors/types.js';
import type { BenchResult } from '../bench/bench.js';
import type { KernelTiming } from '../bench/sizes.js';
import type { Timing } from '../bench/timing.js';
import type { MatchTiming } from '../lab/time-matches.js';
import { drawMatches } from './bench-matches.js';
import { drawWorlds } from './bench-worlds.js';
import { count, figure, NONE } from './figures.js';
import { drawTable } from './table.js';
import { inert } from './terminal.js';

const BASELINE_LABELS: Record<string, string> = {
  c: 'C loop',
  'c-three-strides': 'C loop, three strides',
  'cuda-pageable': 'CUDA, pageable',
  'cuda-pinned': 'CUDA, pinned',
  'c-stepped': 'C stepped',
  'cuda-stepped-pageable': 'CUDA stepped, pageable',
  'cuda-stepped-pinned': 'CUDA stepped, pinned',
};

export function labelOf({ backend, threads }: KernelTiming): string {
  return backend === 'simd' && threads > 1 ? `simd ×${threads}` : backend;
}

function baselineLabel(name: string): string {
  return BASELINE_LABELS[name] ?? name;
}

/** Everything in bench.json. */
export interface Benchmarks extends BenchResult {
  /** Null unless they were asked for. */
  matches: MatchTiming[] | null;
}

export function drawBench(result: Benchmarks, colors: Colors): string {
  const sections = [
    drawSizes,
    drawAudits,
    drawDetail,
    drawLaunches,
    drawRatios,
    drawWorlds,
    drawNotes,
  ];
  return [
    drawMatches(result.matches ?? [], colors),
    ...sections.map((draw) => draw(result, colors)),
  ]
    .filter((section) => section !== '')
    .join('\n\n');
}

function optional(value: number | null | undefined): string {
  return value === null || value === undefined ? NONE : figure(value);
}

function distinct<T>(values: readonly T[]): T[] {
  return [...new Set(values)];
}

function drawSizes({ results }: BenchResult, colors: Colors): string {
  if (distinct(results.map(({ samples }) => samples)).length < 2) return '';
  const title =
    "Median ms from samples or wire bytes in the caller's arrays to findings in host memory";
  return `${title}\n${drawMedians(['kernel', 'samples'], results, colors)}`;
}

function drawAudits({ audits }: BenchResult, colors: Colors): string {
  if (audits.length === 0) return '';
  const title = 'Median ms from separate segments to votes, as in a match';
  return `${title}\n${drawMedians(['stage', 'ticks'], audits, colors)}`;
}

function drawMedians(head: string[], timings: readonly KernelTiming[], colors: Colors): string {
  const labels = distinct(timings.map(labelOf));
  const rows = distinct(timings.map(({ kernel }) => kernel)).flatMap((kernel) => {
    const own = timings.filter((r) => r.kernel === kernel);
    return distinct(own.map(({ samples }) => samples)).map((samples, s) => {
      const row = own.filter((r) => r.samples === samples);
      const best = Math.min(...row.filter((r) => r.backend !== 'auto').map((r) => r.median_ms));
      const cells = labels.map((label) => {
        const ms = row.find((r) => labelOf(r) === label)?.median_ms;
        return ms === best ? colors.green(figure(ms)) : optional(ms);
      });
      return [s === 0 ? kernel : '', count(samples), ...cells];
    });
  });
  return drawTable([...head, ...labels], rows, colors);
}

function drawDetail({ samples, results, fused, baselines }: BenchResult, colors: Colors): string {
  const cells = ({ median_ms, spread_ms: [low, high], warmup_ms, cpu_ms }: Timing): string[] => [
    figure(median_ms),
    `±${Math.round((50 * (high - low)) / median_ms)}%`,
    figure(warmup_ms),
    figure(cpu_ms),
  ];
  const rows = [...results.filter((row) => row.samples === samples), ...fused].map((row) => [
    row.backend !== 'js' ? '' : fused.includes(row) ? 'all fused' : row.kernel,
    labelOf(row),
    ...cells(row),
    optional(row.resident_ms),
  ]);
  baselines.results.forEach((row, i) =>
    rows.push([i === 0 ? 'baselines' : '', baselineLabel(row.name), ...cells(row), NONE]),
  );
  if (rows.length === 0) return '';
  const head = ['kernel', 'backend', 'median', 'spread', 'first', 'CPU', 'resident'];
  return [
    `${count(samples)} samples, in ms, from ordinary memory to verdicts in ordinary memory. Two kinds of`,
    'time leave a copy out, and compare with no other: "pinned", and "resident" (the kernel alone).',
    drawTable(head, rows, colors, 2),
  ].join('\n');
}

function drawLaunches({ launches }: BenchResult, colors: Colors): string {
  if (launches.length === 0) return '';
  const widths = distinct(launches.map((launch) => launch.workgroup_size));
  const rows = distinct(launches.map((launch) => launch.samples_per_client)).map((samples) => {
    const row = launches.filter((launch) => launch.samples_per_client === samples);
    return [
      count(samples),
      `${figure(Math.min(...row.map((launch) => launch.delay_s)))} s`,
      ...row.map(({ median_ms, resident_ms }) =>
        resident_ms === null ? figure(median_ms) : `${figure(median_ms)} (${figure(resident_ms)})`,
      ),
    ];
  });
  const head = [
    'samples each',
    'delay',
    ...widths.map((lanes) => (lanes ? `${lanes} lanes` : 'simd')),
  ];
  const title = `One launch of thrust for ${count(launches[0].clients)} clients, by workgroup size: ms (resident ms)`;
  return `${title}\n${drawTable(head, rows, colors, 0)}`;
}

function drawRatios({ ratios }: BenchResult, colors: Colors): string {
  if (ratios.length === 0) return '';
  const rows = ratios.map(({ what, samples, copied }) => [
    what,
    count(samples),
    `${figure(copied)}×`,
  ]);
  return drawTable(['like for like', 'samples', 'ratio'], rows, colors);
}

function drawNotes(result: BenchResult, colors: Colors): string {
  const { machine, backends, baselines, memory, physics } = result;
  const notes = [`${machine.cpu}, Node ${machine.node}.`];
  for (const health of backends) {
    if (!health.available)
      notes.push(colors.yellow(`${health.backend} is unavailable: ${health.reason}`));
    else if (health.backend === 'gpu') notes.push(`gpu: ${health.device}.`);
  }
  if (baselines.bus_bytes_per_s)
    notes.push(`The bus moves ${figure(baselines.bus_bytes_per_s / 1e9)} GB/s from pinned memory.`);
  for (const { source, reason } of baselines.missing)
    notes.push(colors.dim(`The baseline ${source} did not run: ${inert(reason)}`));
  if (result.results.length > 0)
    notes.push("Every call to every backend gave the reference's findings.");
  for (const { name, disagreements } of baselines.results) {
    if (disagreements > 0)
      notes.push(colors.yellow(`${baselineLabel(name)} gave ${disagreements} other verdicts.`));
  }
  if (memory.length > 0) {
    const peaks = memory
      .slice(-2)
      .map((peak) => `${count(peak.peak_bytes / 1e6)} MB by ${count(peak.samples)} samples`);
    notes.push(`Peak memory, with every backend open: ${peaks.join(', ')}.`);
  }
  if (physics)
    notes.push(
      `Physics: ${figure(physics.steps_per_s / 1e6)} million steps a second, on one thread.`,
    );
  if (result.interrupted) notes.push(colors.yellow('Interrupted: this is what had been measured.'));
  return notes.join('\n');
}
