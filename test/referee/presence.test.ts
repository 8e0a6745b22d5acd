import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { Referee } from '../../referee/referee.js';
import { matchOf, participantsOf } from '../../sim/participants/participants.js';
import { scenarioOf } from '../support/matches.js';

const churn = { joins: '60/min', stay: '12 s' };
const match = matchOf(await participantsOf(scenarioOf({ peers: 8, duration: 12, churn })));

const CHANGES = {
  silent: ({ presence }, peer) => presence.silent.add(peer),
  convicted: ({ standings }, peer, epoch) => standings.convict(peer, epoch),
  retired: ({ roster }, peer, epoch) => roster.retire(peer, epoch),
  absent: ({ roster }, peer, epoch) => roster.markAbsent(peer, epoch),
};

it('counts as gone exactly those whom it passes over, whichever admissions it has', () => {
  expect(match.peers).toBeGreaterThan(12);
  const [peer, epoch] = [fc.nat(match.peers - 1), fc.nat(12)];
  const changes = fc.array(fc.tuple(fc.constantFrom(...Object.values(CHANGES)), peer, epoch));
  const property = fc.property(peer, changes, epoch, (self, all, asked) => {
    const referee = new Referee(match, self, {});
    for (const [change, ...where] of all) change(referee, ...where);
    const gone = referee.presence.goneIn(asked);
    const begun = match.everyone.filter((one) => match.firstEpochOf(one) <= asked);
    expect(gone.size).toBe(begun.filter(gone.has).length);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it('counts them without a look at those who are still there', () => {
  const { presence, roster } = new Referee(match, 0, {});
  roster.markAbsent(3, 0);
  const sits = vi.spyOn(roster, 'sits');
  expect(presence.goneIn(0).size).toBe(1);
  expect(sits.mock.calls).toEqual([[3, 0]]);
});
