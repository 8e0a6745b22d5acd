import { expect, it } from 'vitest';
import { castOf, matchOf } from '../../sim/cast.js';
import { Freshness } from '../../sim/freshness.js';
import { scenarioOf } from '../support/matches.js';

it('counts a tick once, though a peer fetches its segment again after a crash', async () => {
  const freshness = new Freshness(matchOf(await castOf(scenarioOf())), [0, 1]);
  freshness.holdsSegment(0, 1, 0, 1040);
  freshness.holdsSegment(0, 1, 0, 9000);
  expect([freshness.updateDelays.percentile(1), freshness.updateDelays.percentile(100)]).toEqual([
    0.04, 1.015,
  ]);
});
