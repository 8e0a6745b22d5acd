import type { Scenario } from '../sim/scenario/schema.js';
import type { Context } from './context.js';

/** If a match needs a larger heap, runs the command again with one, and gives that run's exit code. */
export async function relaunchIfNeeded(
  { relaunch }: Context,
  scenarios: readonly Scenario[],
  keepsEvents = false,
): Promise<number | undefined> {
  const flags = (await import('../sim/play/footprint.js')).heapFlagsFor(scenarios, keepsEvents);
  return flags.length > 0 ? relaunch(flags) : undefined;
}
