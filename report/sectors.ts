import type { Scenario } from '../sim/scenario/schema.js';
import { hasSectors, sectorSettings } from '../sim/scenario/sectors.js';
import { plural } from './figures.js';

/** Sectors turn themselves on in a large match, and change what its figures mean. */
export function sectorsLine(scenario: Scenario): string | undefined {
  if (!hasSectors(scenario)) return undefined;
  const { size, witnesses, keepers } = sectorSettings(scenario);
  return `Sectors of ${size} m, with up to ${witnesses} witnesses in each, and ${plural(keepers, 'keeper')} per mover.`;
}
