import type { Backend } from '../../backends/backend.js';
import { openBackend } from '../../backends/open.js';
import type { JudgedGame } from '../../games/device.js';
import type { Scenario } from '../scenario/schema.js';

export function openBackendFor(
  { referees }: Scenario,
  { kernels }: JudgedGame,
  warn: (message: string) => void,
  open = openBackend,
): Promise<Backend> {
  return open(kernels ? referees.backend : 'js', warn, kernels);
}
