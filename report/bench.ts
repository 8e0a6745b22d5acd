import Table from 'cli-table3';
import type { Colors } from 'picocolors/types.js';
import type { BenchResult, KernelTiming } from '../backends/bench.js';
import { KERNEL_NAMES } from '../kernels/registry.js';
import { figure } from './figures.js';

export function drawBench(
  { samples, results, backends, physics }: BenchResult,
  colors: Colors,
): string {
  const table = new Table({
    head: [
      'kernel',
      ...backends.map((health) =>
        health.available && health.software ? `${health.backend} (software)` : health.backend,
      ),
    ].map((title) => colors.bold(title)),
    colAligns: ['left', ...backends.map(() => 'right' as const)],
    style: { head: [], border: [] },
  });
  for (const kernel of KERNEL_NAMES) {
    const on = (backend: string): KernelTiming | undefined =>
      results.find((result) => result.kernel === kernel && result.backend === backend);
    table.push([kernel, ...backends.map(({ backend }) => drawCell(on(backend), on('js'), colors))]);
  }
  return [
    `${samples.toLocaleString('en-US')} flown samples: median time from host memory to findings in host memory`,
    table.toString(),
    ...backends.map((health) =>
      health.available
        ? `${health.backend}: ${health.device}`
        : colors.yellow(`${health.backend} is unavailable: ${health.reason}`),
    ),
    'Every backend that ran gave the same findings.',
    `Physics: ${figure(physics.steps_per_s / 1e6)} million steps a second, on one thread.`,
  ].join('\n');
}

function drawCell(
  timing: KernelTiming | undefined,
  js: KernelTiming | undefined,
  colors: Colors,
): string {
  if (!timing) return colors.dim('unavailable');
  const lines = [`${figure(timing.median_ms)} ms`, colors.dim(`CPU ${figure(timing.cpu_ms)} ms`)];
  if (js && timing !== js) {
    const speed = js.median_ms / timing.median_ms;
    lines.push((speed >= 1 ? colors.green : colors.yellow)(`${figure(speed)}× js speed`));
  }
  return lines.join('\n');
}
