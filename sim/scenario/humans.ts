import type { RaceScenario, Scenario } from './schema.js';
import type { ScenarioSource } from './source.js';

/**
 * A person must see every ship as it is now. It turns on the scenario and not on whether anyone
 * watches, since when a tick is flown can decide which ships it meets.
 */
export function fliesPromptly({ humans = 0 }: Scenario): boolean {
  return humans > 0;
}

export function checkHumans(scenario: RaceScenario, source: ScenarioSource): void {
  const { humans = 0, peers, cheaters, corrupt_referees, tracks, baselines, physics } = scenario;
  if (humans === 0) return;
  const refuse = (problem: string): never => {
    throw source.error(['humans'], problem);
  };
  const honest = [...cheaters, ...corrupt_referees].reduce(
    (left, { count }) => left - count,
    peers,
  );
  if (humans >= honest)
    refuse(
      `any person may cheat, and verdicts are read from honest peers; ${honest} of ${peers} are honest, so use at most ${Math.max(0, honest - 1)}`,
    );
  if (tracks) refuse('a track has no controls for a person to take; leave out tracks');
  if (baselines.length > 0)
    refuse('a baseline flies the same race again, which people cannot; set baselines to []');
  if (physics.collisions && physics.contact_lag < 2)
    refuse(
      "with people, an epoch is flown before the last one's segments arrive; set physics.contact_lag to 2 or more",
    );
}
