import type { Colors } from 'picocolors/types.js';
import type { KernelReport } from '../backends/compliance.js';
import type { GameReport } from '../games/plug-ins/check-game.js';
import { inert } from './terminal.js';

export function drawCompliance(report: KernelReport, colors: Colors): string {
  const { hash, tick_rates: tickRates } = report;
  const about = `hash ${hash.slice(0, 16)}, at ${tickRates.join(', ')} ticks a second`;
  return drawChecks(report, about, colors);
}

export function drawGameReport(report: GameReport, colors: Colors): string {
  const fingerprint = report.fingerprint ? `fingerprint ${report.fingerprint.slice(0, 16)}, ` : '';
  return drawChecks(report, `${fingerprint}at ${report.tick_rate} ticks a second`, colors);
}

function drawChecks(
  { name, version, checks }: KernelReport | GameReport,
  about: string,
  colors: Colors,
): string {
  const marks = {
    passed: colors.green('passed '),
    failed: colors.red('FAILED '),
    skipped: colors.yellow('skipped'),
  };
  return [
    `${colors.bold(name)}, version ${version}, ${about}`,
    ...checks.map(
      ({ check, outcome, detail }) =>
        `${marks[outcome]} ${check.padEnd(12)}${detail.split('\n').map(inert).join('\n')}`,
    ),
  ].join('\n');
}
