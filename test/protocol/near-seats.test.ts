import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { systemCrypto } from '../../net/crypto.js';
import { Election } from '../../protocol/election.js';
import { encodeCharter, readCharter } from '../../protocol/charter.js';
import { openMatch } from '../../games/open.js';
import { corruptChance } from '../../protocol/odds.js';
import { poolsOf } from '../../protocol/pools.js';
import {
  participantsOf,
  colludersIn,
  matchOf,
  secretFor,
} from '../../sim/participants/participants.js';
import { verifyProof } from '../../embed/proof-file.js';
import { nearSeatsOf } from '../../sim/scenario/near-seats.js';
import { intervalOf } from '../../sim/score/interval.js';
import { catchChance } from '../../sim/score/theory.js';
import { bundled, run, scenarioOf } from '../support/matches.js';

const latency = bundled('near-seats').network.latency;
const { regions } = nearSeatsOf(bundled('near-seats'));
const upTo = (count) => [...Array(count).keys()];
/** Members, region after region. */
const living = (sizes) => sizes.flatMap((size, region) => upTo(size).map(() => ({ region })));
const ticket = (peer, epoch) => secretFor(peer, `ticket/${epoch}`);

function electionOf(sizes, near, seating = {}) {
  const rules = { seats: 3, hiddenSeats: 2, sampleRate: 1, ...seating };
  const pools = poolsOf({ ...rules, nearSeats: { ...near, regions } }, living(sizes));
  return new Election(systemCrypto, secretFor(1, 'match'), pools.length, rules, pools);
}

describe('pools', () => {
  it.each([
    [0.12, [0, 1, 2, 3]],
    // Joining the nearest two first, north and east, would leave south with west.
    [0.01, [0, 1, 1, 0]],
    [0.001, [0, 0, 0, 0]],
  ])('widen as the bound falls to %d', (bound, expected) => {
    const { pools } = electionOf([8, 8, 8, 8], { colluders: 4, bound });
    const ofRegions = upTo(4).map((region) => pools[8 * region]);
    const labels = [...new Set(ofRegions)];
    expect(ofRegions.map((pool) => labels.indexOf(pool))).toEqual(expected);
  });

  it('keep the bound, whatever regions are claimed', () => {
    const sizes = fc.array(fc.nat(30), { minLength: 4, maxLength: 4 });
    const bound = fc.constantFrom(0, 0.001, 0.05, 0.5, 1);
    const property = fc.property(sizes, fc.nat(12), bound, (sizes, colluders, bound) => {
      const peers = living(sizes).length;
      fc.pre(peers > 3 && corruptChance(peers, 3, colluders) <= bound);
      const { pools } = electionOf(sizes, { colluders, bound });
      for (const pool of new Set(pools)) {
        const size = pools.filter((other) => other === pool).length;
        expect(size).toBeGreaterThan(3);
        expect(corruptChance(size, 3, colluders)).toBeLessThanOrEqual(bound);
      }
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('the election', () => {
  // Five colluders besides the mover fill three seats among 12 peers once in 16.5, and among 11 once in 12.
  it.each([
    ['that is just large enough', [12, 20, 20, 20], 10 / 165],
    ['that is one short', [11, 20, 20, 20], 10 / 4060],
    ['of their own', [6, 6, 20, 20], 10 / 165],
  ])('keeps the bound when the colluders all claim a region %s', (_, sizes, chance) => {
    const bound = 0.07;
    const election = electionOf(sizes, { colluders: 5, bound });
    const whole = 6000;
    const part = upTo(whole).filter((epoch) =>
      election.publicSeats(0, epoch).every((seat) => seat <= 5),
    ).length;
    const [low, high] = intervalOf([{ part, whole }], 0.999);
    expect(part / whole).toBeLessThan(bound);
    expect(low).toBeLessThan(chance);
    expect(high).toBeGreaterThan(chance);
  });

  const sizes = [9, 2, 7, 4];
  const roster = upTo(22);
  const near = { colluders: 3, bound: 0.1 };

  it('seats every peer as often, within its pool, and answers alike from either side', () => {
    const election = electionOf(sizes, near);
    expect(new Set(election.pools).size).toBe(3);
    for (const epoch of upTo(3)) {
      for (const referee of roster) {
        const movers = roster.filter((mover) =>
          election.publicSeats(mover, epoch).includes(referee),
        );
        expect(movers.map((mover) => election.pools[mover])).toEqual(
          upTo(3).map(() => election.pools[referee]),
        );
        expect(movers).not.toContain(referee);
        expect(new Set(election.publicMovers(referee, epoch))).toEqual(new Set(movers));
        const held = roster.filter((mover) => election.holdsPublicSeat(referee, mover, epoch));
        expect(held).toEqual(movers);
      }
    }
  });

  it('draws hidden seats from all who have no public one, in any pool', () => {
    const election = electionOf(sizes, near, { hiddenSeats: 18 });
    for (const referee of roster) {
      const movers = election.calls(referee, 0, ticket(referee, 0));
      expect(movers.toSorted((a, b) => a - b)).toEqual(roster.filter((peer) => peer !== referee));
    }
  });

  it('catches as the closed form says, for a mover among its colluders', () => {
    const seating = { seats: 3, hiddenSeats: 1, sampleRate: 0.8 };
    const election = electionOf([8, 8, 8, 8], { colluders: 5, bound: 0.3 }, seating);
    const honest = upTo(32).slice(6);
    const whole = 1000;
    const part = upTo(whole).filter((epoch) =>
      honest.some((peer) => election.calls(peer, epoch, ticket(peer, epoch)).includes(0)),
    ).length;
    const [low, high] = intervalOf([{ part, whole }], 0.999);
    const chance = catchChance(32, seating, 5, false, { all: 7, colluders: 5 });
    expect(low).toBeLessThan(chance);
    expect(high).toBeGreaterThan(chance);
    expect(high).toBeLessThan(catchChance(32, seating, 5));
  });
});

describe('a match', () => {
  const scenarioWith = (near_seats, network = {}) => ({
    peers: 16,
    duration: 4,
    game: { tick_rate: 10 },
    network: { latency, colluder_region: 'South', ...network },
    referees: { seats: 2, hidden_seats: 1, penalty: 'none', podium: 0, near_seats },
    cheaters: [{ count: 3, cheat: 'drift', start: 0, lie: 'acquit' }],
  });
  const regional = { colluders: 2, bound: '34%' };

  it('gives proofs that verify, and predicts from the colluders in the pool', async () => {
    const { metrics, proofs } = await run(scenarioWith(regional, { sectors: 'on' }));
    expect(metrics).toMatchObject({ detection_rate: 1, false_convictions: 0 });
    expect(metrics.seat_delay_mean_s).toBeLessThan(0.005);
    // One committee in three is corrupt, and each of 13 honest peers has a hidden seat once in 13.
    expect(metrics.predicted_batch_detection_rate).toBeCloseTo(1 - (12 / 13) ** 13 / 3, 9);
    expect(proofs).toHaveLength(3);
    for (const proof of proofs) expect(verifyProof(proof).valid).toBe(true);
  });

  it('counts the committees that are corrupt, and the seats that a segment misses', async () => {
    const hurried = (near_seats) => ({
      ...scenarioWith(near_seats, { sectors: 'on', signatures: 'modelled', jitter: '30 ms' }),
      duration: 0.3,
      referees: { seats: 2, hidden_seats: 0, penalty: 'none', near_seats },
      game: { tick_rate: 20, epoch: '50 ms' },
      cheaters: [{ count: 4, cheat: 'drift', lie: 'acquit' }],
    });
    const { metrics } = await run(hurried(regional));
    expect(metrics).toMatchObject({ corrupt_committee_share: 1, abstentions_per_segment: 0 });
    const { metrics: far } = await run(hurried('off'));
    expect(far.corrupt_committee_share).toBeLessThan(0.5);
    expect(far.abstentions_per_segment).toBeGreaterThan(0);
  });

  it('casts the colluders from one region and then its pool, with the same charter', async () => {
    const castWith = (colluder_region) =>
      participantsOf(
        scenarioOf({
          ...scenarioWith({ colluders: 2, bound: '5%' }, { colluder_region }),
          corrupt_referees: [{ count: 3 }],
        }),
      );
    // East is nearer to north, but west shares its pool.
    const participants = await castWith('north');
    const homes = [...colludersIn(participants)].map((peer) => peer % 4);
    expect(homes.toSorted()).toEqual([0, 0, 0, 0, 3, 3]);
    expect(participants.charter).toEqual((await castWith(undefined)).charter);
  });

  it('leaves near seats out of the resolved scenario when they are off', () => {
    expect(scenarioOf(scenarioWith('off')).referees).not.toHaveProperty('near_seats');
  });

  it.each([
    [({ members }) => (members[0].region = 4), /region for a member is 4/],
    [({ rules }) => rules.nearSeats.regions[2].roundTrips.pop(), /round trips is malformed/],
    [({ rules }) => (rules.nearSeats.regions = []), /number of regions is 0/],
    [({ rules }) => (rules.nearSeats.bound = NaN), /committees is NaN/],
    [({ rules }) => (rules.nearSeats.colluders = 14), /roster is too small/],
  ])('draws no seats by a charter after %s', async (spoil, message) => {
    const match = matchOf(await participantsOf(scenarioOf(scenarioWith(regional))));
    const [rules, members] = [match.rules, match.everyone.map((peer) => match.member(peer))];
    spoil({ rules, members });
    const charter = readCharter(systemCrypto, encodeCharter(rules, members));
    expect(() => openMatch(systemCrypto, charter).election).toThrow(message);
  });

  it.each([
    [regional, { latency: '40 ms' }, /near_seats.*set network.latency to the path of a table/],
    ['off', { latency: '40 ms' }, /colluder_region.*set network.latency/],
    [regional, { colluder_region: 'suoth' }, /did you mean "south"/],
    [{ colluders: 16 }, {}, /use at most 15/],
    [{ bound: 5 }, {}, /out of range/],
    [{ bond: 0.1 }, {}, /did you mean "bound"/],
    ['on', {}, /takes colluders, bound/],
    [{ colluders: '25%' }, {}, /5.72% or more, or at least 3 seats, or at most 2 colluders/],
  ])('refuses near seats of %j with %j', (near, network, message) => {
    expect(() => scenarioOf(scenarioWith(near, network))).toThrow(message);
  });

  it('takes the bound that it advises', () => {
    const { referees } = scenarioOf(scenarioWith({ colluders: '25%', bound: '5.72%' }));
    expect(referees.near_seats).toEqual({ colluders: 4, bound: 0.0572 });
  });
});
