import type { Colors } from 'picocolors/types.js';
import type { BackendHealth, Diagnosis } from '../backends/diagnose.js';

export function drawDiagnosis({ backends, auto }: Diagnosis, colors: Colors): string {
  const large =
    auto.gpu_from_samples === null
      ? 'every call, as there is no working hardware GPU'
      : `most calls, and gpu from ${auto.gpu_from_samples.toLocaleString('en-US')} samples in one call`;
  return [
    ...backends.map(
      (health) => `${colors.bold(health.backend.padEnd(6))}${drawHealth(health, colors)}`,
    ),
    `${colors.bold('auto'.padEnd(6))}picks ${auto.backend} for ${large}`,
  ].join('\n');
}

function drawHealth(health: BackendHealth, colors: Colors): string {
  return health.available
    ? `${colors.green('works')} on ${health.device}`
    : `${colors.yellow('unavailable')}: ${health.reason}`;
}
