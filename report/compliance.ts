import type { Colors } from 'picocolors/types.js';
import type { KernelReport } from '../backends/compliance.js';
import { inert } from './terminal.js';

export function drawCompliance(report: KernelReport, colors: Colors): string {
  const { name, version, hash, tick_rates: tickRates, checks } = report;
  const marks = {
    passed: colors.green('passed '),
    failed: colors.red('FAILED '),
    skipped: colors.yellow('skipped'),
  };
  return [
    `${colors.bold(name)}, version ${version}, hash ${hash.slice(0, 16)}, at ${tickRates.join(', ')} ticks a second`,
    ...checks.map(
      ({ check, outcome, detail }) =>
        `${marks[outcome]} ${check.padEnd(12)}${detail.split('\n').map(inert).join('\n')}`,
    ),
  ].join('\n');
}
