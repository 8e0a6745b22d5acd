// The keys of a scenario whose game is a module.
import { BUNDLED_GAMES } from '../../games/bundled.js';
import { DEFAULT_CONTACT_LAG } from '../../games/settings.js';
import { keyword } from '../../io/values.js';
import { backendsIn } from './backend.js';
import type { Diagnostics, Path } from './draft.js';
import { moduleIn, RACE, valueAt } from './module-name.js';
import type { ModuleScenario, Parsed, RaceScenario, Scenario } from './schema.js';

/** What only the race knows. */
const RACE_KEYS = [
  'physics',
  'ships',
  'tracks',
  'humans',
  'game.targets',
  'game.course',
  'referees.kernels',
].map((key) => key.split('.'));

export function playsRace(scenario: Scenario): scenario is RaceScenario {
  return scenario.game.module === undefined;
}

/** Throws an InputError for a key that the scenario's game has no use for. */
export function refuseStrayKeys(data: unknown, source: Diagnostics): void {
  const module = moduleIn(data);
  // A resolved scenario has an empty list of kernels, which would otherwise get the race's.
  const given = (path: string[]): boolean => [valueAt(data, path) ?? []].flat().length > 0;
  const stray = (
    module
      ? RACE_KEYS
      : [
          ['game', 'options'],
          ['game', 'contact_lag'],
        ]
  ).find(given);
  if (!stray) return;
  throw source.error(
    stray,
    module
      ? "only the race knows this key; a module's own settings go in game.options"
      : 'this is for a game from a module; name one in game.module',
  );
}

/** Parsing fills in the race's keys. A module's scenario must be without them, to load as it is. */
export function withoutRaceKeys(scenario: RaceScenario, game: Parsed['game']): ModuleScenario {
  const { module, options = {}, tick_rate, epoch, contact_lag = DEFAULT_CONTACT_LAG } = game;
  return {
    ...scenario,
    ...{ physics: undefined, ships: undefined, tracks: undefined, humans: undefined },
    game: { module: module!, options, tick_rate, epoch, contact_lag },
    referees: { ...scenario.referees, kernels: [] },
  };
}

/** A bundled game's name, or else what `file` makes of the path. */
export function resolveModule(
  module: string,
  file: (path: Path, name: string, hint: string) => string,
): string {
  const name = keyword(module) as string;
  const hint = `; the bundled games are ${[RACE, ...BUNDLED_GAMES.keys()].join(', ')}`;
  return BUNDLED_GAMES.has(name) ? name : file(['game', 'module'], module, hint);
}

export function checkBackend(scenario: Scenario, source: Diagnostics): void {
  if (playsRace(scenario) || !backendsIn(scenario).includes('simd')) return;
  throw source.error(
    ['referees', 'backend'],
    'only the race has kernels for simd; a module is judged by its own step or shader, so use auto',
  );
}

/** The game's module, unless it is bundled. */
export function gameFileOf({ game: { module } }: Scenario): string | undefined {
  return module === undefined || module === RACE || BUNDLED_GAMES.has(module) ? undefined : module;
}
