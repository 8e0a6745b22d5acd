// The keys that decide who hears whom in a large match.
import { METRE } from '../../games/race/physics/fixed.js';
import type { Sectors } from '../../protocol/generated/wire.js';
import type { Parsed, Scenario } from './schema.js';
import type { ScenarioSource } from './source.js';

/** The most peers that can all hear each other. With more, `auto` turns sectors on. */
export const MAX_UNSECTORED = 256;
const DEFAULTS = { size: 250, witnesses: 8, keepers: 12 };

type SectorKeys = Pick<Parsed, 'peers' | 'churn'> & {
  network: Pick<Parsed['network'], 'sectors' | 'sector_size' | 'witnesses'>;
  referees: Pick<Parsed['referees'], 'keepers'>;
};

export function hasSectors({ peers, network: { sectors } }: Omit<SectorKeys, 'referees'>): boolean {
  return sectors === 'on' || (sectors === 'auto' && peers > MAX_UNSECTORED);
}

/** The three settings as the scenario spells them, with the defaults filled in. */
export function sectorSettings({ peers, churn, network, referees }: SectorKeys): typeof DEFAULTS {
  return {
    size: network.sector_size ?? DEFAULTS.size,
    witnesses: network.witnesses ?? DEFAULTS.witnesses,
    keepers: referees.keepers ?? Math.min(DEFAULTS.keepers, churn?.joins ? Infinity : peers - 1),
  };
}

export function sectorsOf(scenario: SectorKeys): Sectors | undefined {
  const settings = sectorSettings(scenario);
  return hasSectors(scenario)
    ? { ...settings, size: Math.round(settings.size * METRE) }
    : undefined;
}

/** Without sectors, their keys stay out of the resolved scenario. */
export function withSectorDefaults(scenario: Scenario): Scenario {
  if (!hasSectors(scenario)) return scenario;
  const { size, witnesses, keepers } = sectorSettings(scenario);
  const { network, referees } = scenario;
  return {
    ...scenario,
    network: { ...network, sector_size: size, witnesses },
    referees: { ...referees, keepers },
  };
}

export function checkSectors(scenario: Scenario, source: ScenarioSource, purpose: string): void {
  const { peers, network, referees } = scenario;
  const { witnesses, keepers } = sectorSettings(scenario);
  if (witnesses % 2 !== 0) {
    throw source.error(
      ['network', 'witnesses'],
      `in a crowd a ship hears as many before it on the roster as after it, so use ${witnesses - 1} or ${witnesses + 1}`,
    );
  }
  if (keepers >= peers && !scenario.churn?.joins) {
    throw source.error(
      ['referees', 'keepers'],
      `nobody is its own keeper, so with ${peers} peers use at most ${peers - 1}`,
    );
  }
  if (purpose !== 'match') return;
  if (!hasSectors(scenario)) {
    if (peers <= MAX_UNSECTORED) return;
    throw source.error(
      ['network', 'sectors'],
      `at most ${MAX_UNSECTORED} peers can all hear each other; use auto, or fewer peers`,
    );
  }
  const way = network.sectors === 'on' ? 'network.sectors: off' : `at most ${MAX_UNSECTORED} peers`;
  if (referees.tally === 'majority') {
    throw source.error(
      ['referees', 'tally'],
      `with sectors only a committee sees its votes, and a majority has no proof to show the rest; use proof, or ${way}`,
    );
  }
}
