import type { Colors } from 'picocolors/types.js';
import type { BackendHealth, Diagnosis } from '../backends/diagnose.js';

export function drawDiagnosis({ backends, auto }: Diagnosis, colors: Colors): string {
  const rivals = [
    ...(auto.threads > 1 ? [`${auto.threads} threads`] : []),
    ...(auto.gpu_from_samples === null ? [] : ['the GPU']),
  ];
  const large =
    rivals.length > 0 ? `, and times it against ${rivals.join(' and ')} on large calls` : '';
  return [
    ...backends.map(
      (health) => `${colors.bold(health.backend.padEnd(6))}${drawHealth(health, colors)}`,
    ),
    `${colors.bold('auto'.padEnd(6))}picks ${auto.backend}${large}`,
  ].join('\n');
}

function drawHealth(health: BackendHealth, colors: Colors): string {
  return health.available
    ? `${colors.green('works')} on ${health.device}`
    : `${colors.yellow('unavailable')}: ${health.reason}`;
}
