import type { Scenario } from '../sim/scenario/schema.js';
import { relaunch } from './supervisor.js';

/** True if the largest of the matches needed a larger heap, and this command has been run with one. */
export async function relaunchedFor(
  scenarios: readonly Scenario[],
  keepsEvents = false,
): Promise<boolean> {
  const flags = (await import('../sim/play/footprint.js')).heapFlagsFor(scenarios, keepsEvents);
  if (flags.length > 0) await relaunch(flags);
  return flags.length > 0;
}
