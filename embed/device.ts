import type { Backend } from '../backends/backend.js';
import { openJs } from '../backends/js/js.js';

/** What an attached peer judges on. One referee's audits are too few to repay anything faster. */
export function openDevice(): Backend {
  return openJs();
}
