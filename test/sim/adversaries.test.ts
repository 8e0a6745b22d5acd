// Every cheat and every lie, alone among honest peers, and how it ends.
import { describe, expect, it } from 'vitest';
import { CHEAT_NAMES } from '../../sim/adversaries/cheats.js';
import { LIE_NAMES } from '../../sim/adversaries/lies.js';
import { runScenario } from '../../sim/play/run.js';
import { bundled, convicted, run, stage, withRole } from '../support/matches.js';

const CONVICTED_CHEATS = {
  'thrust-boost': 'bad-segment',
  'no-gravity': 'bad-segment',
  'fast-clock': 'bad-segment',
  drift: 'bad-segment',
  'illegal-controls': 'bad-segment',
  'wall-clip': 'bad-segment',
  teleport: 'bad-segment',
  speed: 'bad-segment',
  'snap-turn': 'bad-segment',
  'fake-bounce': 'bad-segment',
  ghost: 'bad-segment',
  equivocate: 'equivocation|broken-chain',
  undo: 'equivocation',
  'false-update': 'false-update',
};
const SUSPECTED_CHEATS = ['suppress', 'delay', 'blind-opponent', 'uncited'];
const DROPPED_CHEATS = { spoof: 'forged', 'replay-message': 'replayed', flood: 'over-rate' };
const CONVICTED_LIES = {
  acquit: 'false-vote',
  frame: 'false-vote',
  random: 'false-vote',
  lazy: 'false-vote',
  'double-vote': 'double-vote',
};
const SUSPECTED_LIES = { copy: 'uncounted-vote', silent: 'no-commitment', withhold: 'no-reveal' };

const SCRUM = { bounds: [50, 50, 50], collisions: true };
const UNHARMED = { false_convictions: 0, false_suspicions: 0, verdict_agreement: 1 };
const deedsOf = ({ truth }) => truth.misbehaviours.map(({ atMs }) => atMs / 1000);

it('the tables here name every cheat and every lie', () => {
  expect(
    [...Object.keys(CONVICTED_CHEATS), ...SUSPECTED_CHEATS, ...Object.keys(DROPPED_CHEATS)].sort(),
    // That one is among the sectors' tests.
  ).toEqual(CHEAT_NAMES.filter((cheat) => cheat !== 'false-sector').sort());
  expect(Object.keys({ ...CONVICTED_LIES, ...SUSPECTED_LIES }).sort()).toEqual(
    LIE_NAMES.toSorted(),
  );
});

it.each(Object.entries(CONVICTED_CHEATS))(
  '%s is convicted, by peers and by a trusted node',
  async (cheat, offence) => {
    const result = await run({
      peers: 8,
      physics: cheat === 'ghost' ? SCRUM : { bounds: [200, 200, 200] },
      network: { update_rate: cheat === 'false-update' ? 5 : 'off' },
      cheaters: [{ cheat }],
      baselines: ['central', 'trusted-referee'],
    });
    for (const { metrics } of [result, ...Object.values(result.baselines)])
      expect(metrics).toMatchObject({ cheaters: 1, detection_rate: 1, ...UNHARMED });
    expect(result.proofs).toMatchObject([
      { peer: withRole(result, 'cheater')[0], offence: expect.stringMatching(offence) },
    ]);
  },
);

it.each(SUSPECTED_CHEATS)('%s is suspected, and no more', async (cheat) => {
  const physics = cheat === 'uncited' ? SCRUM : {};
  const result = await run({ physics, cheaters: [{ cheat }], baselines: ['central'] });
  expect(result.metrics).toMatchObject({ cheaters: 0, suspicion_rate: 1, ...UNHARMED });
  expect([...convicted(result), ...convicted(result.baselines.central)]).toEqual([]);
});

it.each(Object.entries(DROPPED_CHEATS))(
  '%s is dropped, and harms nobody',
  async (cheat, reason) => {
    const result = await stage({ cheaters: [{ cheat }] });
    const [cheater] = withRole(result, 'cheater');
    const drops = result.notes.filter(({ what }) => what === 'dropped');
    expect(drops.map((drop) => drop.reason)).toContain(reason);
    expect(new Set(drops.map(({ from }) => from))).toEqual(new Set([cheater]));
    expect(result.metrics).toMatchObject({
      cheaters: 0,
      dropped_messages: drops.length,
      audited_share: 1,
      ...UNHARMED,
    });
    expect(convicted(result)).toEqual([]);
    expect(result.peers.filter((peer) => peer.ever_suspected)).toEqual([result.peers[cheater]]);
  },
);

it.each(Object.entries(CONVICTED_LIES))('the lie %s is convicted', async (lie, offence) => {
  const result = await run({
    peers: 6,
    cheaters: [{ cheat: 'drift' }],
    corrupt_referees: [{ count: 2, lie }],
  });
  expect(result.metrics).toMatchObject({
    detection_rate: 1,
    liars: 2,
    liar_detection_rate: 1,
    ...UNHARMED,
  });
  const liars = withRole(result, 'corrupt-referee');
  expect(result.proofs.filter(({ peer }) => liars.includes(peer))).toMatchObject([
    { offence },
    { offence },
  ]);
});

it.each(Object.entries(SUSPECTED_LIES))(
  'the lie %s is suspected for %s, and no more',
  async (lie, reason) => {
    const result = await run({ corrupt_referees: [{ count: 2, lie }] });
    expect(result.metrics).toMatchObject({ liars: 0, suspicion_rate: 1, ...UNHARMED });
    expect(result.events.map((event) => event.reason)).toContain(reason);
    expect(convicted(result)).toEqual([]);
  },
);

it('copied votes are not counted, so they cannot swell a majority', async () => {
  const { metrics } = await run({
    peers: 7,
    referees: { seats: 6, tally: 'majority', penalty: 'none' },
    corrupt_referees: [
      { count: 1, lie: 'frame' },
      { count: 3, lie: 'copy' },
    ],
  });
  expect(metrics.liars).toBeGreaterThan(1);
  expect(metrics.false_convictions).toBe(0);
});

it('a cheater with a lie is both', async () => {
  const { metrics } = await run({
    referees: { penalty: 'none' },
    cheaters: [{ cheat: 'teleport', lie: 'frame' }],
  });
  expect(metrics).toMatchObject({
    cheaters: 1,
    liars: 1,
    detection_rate: 1,
    liar_detection_rate: 1,
  });
});

describe('timing', () => {
  const unwatched = (cheater, more = {}) =>
    stage({ referees: { sample_rate: 0 }, cheaters: [cheater], ...more });

  it.each([
    [{ cheat: 'teleport' }, [2, 5, 8]],
    [{ cheat: 'teleport', start: 1.5, every: 2, stop: 6 }, [1.5, 3.5, 5.5]],
    [{ cheat: 'teleport', every: 'once' }, [2]],
    [{ cheat: 'drift', start: 3.5, stop: 5.5 }, [3.5, 4.025, 5.025]],
  ])('%j acts at %j', async (cheater, seconds) => {
    expect(deedsOf(await unwatched(cheater))).toEqual(seconds);
  });

  it('a cheater that waits for a friendly committee escapes public seats, and not hidden ones', async () => {
    const waiting = (hidden) =>
      stage({
        duration: 30,
        referees: { seats: 2, hidden_seats: hidden, kernels: ['replay'] },
        cheaters: [{ cheat: 'drift', when: 'friendly-committee' }],
        corrupt_referees: [{ count: 6, lie: 'acquit' }],
      });
    const unseen = await waiting(0);
    expect(unseen.metrics).toMatchObject({ cheaters: 1, detection_rate: 0 });
    expect(unseen.metrics.cheating_batches).toBeGreaterThan(5);
    expect((await waiting(2)).metrics).toMatchObject({ detection_rate: 1, liar_detection_rate: 1 });
  });
});

it.each([1, 0.5])(
  '28 of 31 acquitting, at sample rate %d, save neither the cheater nor themselves',
  async (rate) => {
    const { result, events } = await runScenario(
      bundled('collusion', {
        'referees.sample_rate': rate,
        duration: 60,
        'network.signatures': 'modelled',
      }),
      { events: true },
    );
    const [cheater] = withRole(result, 'cheater');
    const badEpochs = events.filter(({ event }) => event === 'cheat').map(({ epoch }) => epoch);
    const passers = events.filter(
      ({ event, mover, epoch, outcome }) =>
        event === 'vote' && mover === cheater && outcome === 'clean' && badEpochs.includes(epoch),
    );
    expect(passers.length).toBeGreaterThan(0);
    expect(new Set(convicted(result))).toEqual(
      new Set([cheater, ...passers.map(({ peer }) => peer)]),
    );
  },
);
