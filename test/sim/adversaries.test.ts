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
  hop: 'bad-segment',
  equivocate: 'equivocation|broken-chain',
  undo: 'equivocation',
  'false-update': 'false-update',
};
const SUSPECTED_CHEATS = {
  suppress: 'late',
  delay: 'late',
  'blind-opponent': 'late',
  uncited: 'uncited',
  'head-start': 'early',
};
const DROPPED_CHEATS = { spoof: 'forged', 'replay-message': 'replayed', flood: 'over-rate' };
const CONVICTED_LIES = {
  acquit: 'false-vote',
  frame: 'false-vote',
  random: 'false-vote',
  lazy: 'false-vote',
  copy: 'false-vote',
  'double-vote': 'double-vote',
};
const SUSPECTED_LIES = { silent: 'no-vote', withhold: 'no-vote', rush: 'early' };

const SCRUM = { bounds: [50, 50, 50], collisions: true };
const UNHARMED = { false_convictions: 0, false_suspicions: 0, verdict_agreement: 1 };
const reasonsAgainst = ({ events }, peers) =>
  new Set(events.flatMap(({ about, reason }) => (reason && peers.includes(about) ? reason : [])));
const deedsOf = ({ truth }) => truth.misbehaviours.map(({ atMs }) => atMs / 1000);

it('the tables here name every cheat and every lie', () => {
  // The first is among the sectors' tests, and the others are in evasion.test.ts.
  const elsewhere = ['false-sector', 'phantom', 'abstain'];
  const cheats = Object.keys({ ...CONVICTED_CHEATS, ...SUSPECTED_CHEATS, ...DROPPED_CHEATS });
  const lies = Object.keys({ ...CONVICTED_LIES, ...SUSPECTED_LIES });
  expect([...cheats, ...lies, ...elsewhere].sort()).toEqual([...CHEAT_NAMES, ...LIE_NAMES].sort());
});

it.each(Object.entries(CONVICTED_CHEATS))(
  '%s is convicted, by peers and by a trusted node',
  async (cheat, offence) => {
    const result = await run({
      peers: 8,
      physics: cheat === 'ghost' ? SCRUM : { bounds: [200, 200, 200] },
      network: { update_rate: cheat === 'false-update' ? 5 : 'off' },
      // A hidden seat that gets an equivocator's other segment would convict it for that first.
      referees: { podium: 0, hidden_seats: cheat === 'equivocate' ? 0 : 2 },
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

it.each(Object.entries(SUSPECTED_CHEATS))(
  '%s is suspected as %s, and no more',
  async (cheat, reason) => {
    const result = await run({
      physics: cheat === 'uncited' ? SCRUM : {},
      network: { update_rate: cheat === 'head-start' ? 5 : 'off' },
      cheaters: [{ cheat }],
      baselines: ['central'],
    });
    expect(result.metrics).toMatchObject({ cheaters: 0, suspicion_rate: 1, ...UNHARMED });
    expect(reasonsAgainst(result, withRole(result, 'cheater'))).toContain(reason);
    expect(result.metrics.honest_suspected_share).toBe(0);
    expect([...convicted(result), ...convicted(result.baselines.central)]).toEqual([]);
  },
);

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
    expect(reasonsAgainst(result, withRole(result, 'corrupt-referee'))).toEqual(new Set([reason]));
    expect(result.metrics.honest_suspected_share).toBe(0);
    expect(convicted(result)).toEqual([]);
  },
);

it('withhold calls audits, and silent does not; neither votes', async () => {
  for (const lie of ['withhold', 'silent']) {
    const result = await stage({ duration: 4, corrupt_referees: [{ lie }] });
    const [liar] = withRole(result, 'corrupt-referee');
    const said = new Set(result.notes.filter(({ node }) => node === liar).map(({ what }) => what));
    expect([said.has('called'), said.has('voted')]).toEqual([lie === 'withhold', false]);
  }
});

it('copy is convicted by its checksum, though its outcome is right', async () => {
  const result = await run({ duration: 4, corrupt_referees: [{ lie: 'copy' }] });
  const outcomes = result.events.filter(({ event }) => event === 'vote').map((one) => one.outcome);
  expect(new Set(outcomes)).toEqual(new Set(['clean']));
  expect(convicted(result)).toEqual(withRole(result, 'corrupt-referee'));
});

it.each([{ tally: 'proof' }, { tally: 'majority' }])(
  'rush casts no suspicion on an honest peer, under $tally',
  async (referees) => {
    const { metrics } = await run({ referees, corrupt_referees: [{ lie: 'rush' }] });
    expect(metrics).toMatchObject({ suspicion_rate: 1, honest_suspected_share: 0, ...UNHARMED });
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
    stage({ referees: { sample_rate: 0, podium: 0 }, cheaters: [cheater], ...more });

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
        referees: { seats: 2, hidden_seats: hidden, kernels: ['replay'], podium: 0 },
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
