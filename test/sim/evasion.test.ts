// Adversaries that try to leave no evidence, and what that wins them.
import { describe, expect, it } from 'vitest';
import { runScenario } from '../../dist/index.js';
import { envelopeIn } from '../../sim/adversaries/intercept.js';
import { bundled, convicted, run, scenarioOf, stage, withRole } from '../support/matches.js';

const UNHARMED = { false_convictions: 0, false_suspicions: 0, verdict_agreement: 1 };
const MODELLED = { signatures: 'modelled' };
const placed = ({ podium }) => podium.map(({ peer }) => peer);

describe('a hop through the targets in the last second', () => {
  const SECTORS = { 'network.sectors': 'on', 'referees.keepers': 5 };
  const hop = async (set) => {
    const small = { peers: 12, duration: 4, 'cheaters.0.start': 3.025 };
    const scenario = bundled('last-second', { ...small, 'network.signatures': 'modelled', ...set });
    return (await runScenario(scenario)).result;
  };

  it.each([
    ['abstain', false, {}],
    ['acquit', false, {}],
    ['abstain', true, {}],
    ['abstain', false, SECTORS],
    ['acquit', false, SECTORS],
    ['acquit', true, SECTORS],
  ])('takes no place where half %s, with hide: %s and %j', async (lie, hide, set) => {
    const results = [];
    for (const seed of [1, 2, 3, 4])
      results.push(
        await hop({ ...set, seed, 'corrupt_referees.0.lie': lie, 'cheaters.0.hide': hide }),
      );
    for (const result of results) {
      const [cheater] = withRole(result, 'cheater');
      expect(result.peers[cheater].score).toBeGreaterThan(result.podium[0].score);
      expect(placed(result)).toHaveLength(3);
      expect(placed(result)).not.toContain(cheater);
      expect(result.peers[cheater].standing).toBe(hide ? 'suspected' : 'convicted');
      expect(result.metrics).toMatchObject({ stolen_places: 0, podium_agreement: 1, ...UNHARMED });
    }
    // Some of these escaped their audits, so it is the podium's replay that stopped them.
    if (!hide) expect(results.map(({ metrics }) => metrics.batch_detection_rate)).toContain(0);
  });

  it('is never found out if neither an audit nor the podium replays it', async () => {
    const { metrics } = await hop({ 'referees.sample_rate': 0, 'referees.podium': 0 });
    expect(metrics).toMatchObject({ cheaters: 1, detection_rate: 0 });
  });
});

it('the podium’s replay convicts more cheaters, and moves neither the audits’ rate nor its prediction', async () => {
  const withPodium = (podium) =>
    run({
      duration: 4,
      network: MODELLED,
      referees: { sample_rate: 0.2, penalty: 'none', podium },
      cheaters: [{ count: 6, cheat: 'drift', start: 0 }],
      corrupt_referees: [{ count: 2, lie: 'acquit' }],
    });
  const [none, all] = [await withPodium(0), await withPodium('all')];
  expect([none.metrics.detection_rate < 1, all.metrics.detection_rate]).toEqual([true, 1]);
  expect(all.counts.batch_detection_rate).toEqual(none.counts.batch_detection_rate);
  expect(all.metrics.predicted_batch_detection_rate).toBeGreaterThan(0.1);
  expect(all.metrics.predicted_batch_detection_rate).toBe(
    none.metrics.predicted_batch_detection_rate,
  );
});

describe('hide', () => {
  const jump = { cheat: 'teleport', start: 2.5, every: 'once', hide: true };

  it.each(['off', 'on'])(
    'leaves a hole, behind which the mover is neither shown nor placed, with sectors %s',
    async (sectors) => {
      const result = await stage({
        duration: 12,
        network: { sectors },
        referees: { penalty: 'none', podium: 'all' },
        cheaters: [jump],
      });
      const [cheater] = withRole(result, 'cheater');
      const shown = result.notes.filter(({ what, mover }) => what === 'holds' && mover === cheater);
      expect(new Set(shown.map(({ epoch }) => epoch))).toEqual(new Set([0, 1]));
      expect(placed(result).toSorted()).toEqual(withRole(result, 'honest'));
      expect([result.peers[cheater].standing, convicted(result)]).toEqual(['suspected', []]);
      expect(result.metrics).toMatchObject({
        cheating_batches: 1,
        batch_detection_rate: 1,
        predicted_batch_detection_rate: 1,
        ...UNHARMED,
      });
    },
  );

  it('voids the prediction for other cheaters, whose seat it may have left', async () => {
    const { metrics } = await run({
      duration: 4,
      referees: { penalty: 'none' },
      cheaters: [jump, { cheat: 'drift' }],
    });
    expect(metrics.predicted_batch_detection_rate).toBeNull();
  });

  it('is refused for a cheat that is in no segment', () => {
    expect(() => scenarioOf({ cheaters: [{ cheat: 'flood', hide: true }] })).toThrow('hide');
  });
});

describe('head-start', () => {
  it('gets no update shown before its tick is due', async () => {
    const result = await stage({
      duration: 8,
      network: { update_rate: 5 },
      cheaters: [{ cheat: 'head-start', lead: 3 }],
    });
    const [cheater] = withRole(result, 'cheater');
    const seen = result.notes.filter(({ what, mover }) => what === 'sees' && mover === cheater);
    expect(seen.length).toBeGreaterThan(0);
    expect(seen.filter(({ tick, atMs }) => atMs < result.match.schedule.tickMs(tick))).toEqual([]);
    expect(result.peers[cheater].ever_suspected).toBe(true);
  });

  it('is refused without updates', () => {
    expect(() => scenarioOf({ cheaters: [{ cheat: 'head-start' }] })).toThrow('update_rate');
  });
});

it('abstain judges no colluder, is never found out, and cannot save a sustained cheater', async () => {
  const result = await run({
    referees: { podium: 0 },
    cheaters: [{ cheat: 'drift' }],
    corrupt_referees: [{ count: 7, lie: 'abstain' }],
  });
  const abstainers = withRole(result, 'corrupt-referee');
  const movers = result.events
    .filter(({ event, peer }) => event === 'vote' && abstainers.includes(peer))
    .map(({ mover }) => mover);
  expect(new Set(movers)).toEqual(new Set(withRole(result, 'honest')));
  expect(convicted(result)).toEqual(withRole(result, 'cheater'));
  expect(result.metrics).toMatchObject({ liars: 0, suspicion_rate: 0, ...UNHARMED });
});

describe('relay: false', () => {
  /** Plays, and counts what corrupt referees pass on: gossip, and others' envelopes when asked. */
  async function passedOn(spread, relay) {
    const passers = [];
    const counting = (machine, node, _setup, match) => ({
      handle(event, nowMs) {
        const effects = machine.handle(event, nowMs);
        for (const effect of effects) {
          const { author = node } = envelopeIn({ match }, effect) ?? {};
          if (effect.type === 'relay' || author !== node) passers.push(node);
        }
        return effects;
      },
    });
    const scenario = {
      duration: 6,
      network: { spread, ...MODELLED },
      cheaters: [{ cheat: 'drift' }, { cheat: 'blind-opponent', victims: '50%', stop: 5 }],
      corrupt_referees: [{ count: 4, lie: 'acquit', relay }],
    };
    const { metrics, peers } = await stage(scenario, counting);
    return {
      metrics,
      count: passers.filter((one) => peers[one].role === 'corrupt-referee').length,
    };
  }

  it.each(['relayed', 'direct'])(
    'passes on nothing where envelopes are %s, and the honest peers still convict and agree',
    async (spread) => {
      expect((await passedOn(spread, true)).count).toBeGreaterThan(0);
      const { count, metrics } = await passedOn(spread, false);
      expect(count).toBe(0);
      expect(metrics).toMatchObject({ detection_rate: 1, podium_agreement: 1, ...UNHARMED });
    },
  );
});

describe('phantom', () => {
  const race = { peers: 5, duration: 20, physics: { collisions: true } };

  it('convicts the accomplice, and leaves its friend suspected, and ahead', async () => {
    const result = await run({ ...race, cheaters: [{ cheat: 'phantom', start: 0 }] });
    const [accomplice, friend] = withRole(result, 'cheater');
    expect(result.proofs).toMatchObject([{ peer: accomplice, offence: 'equivocation' }]);
    expect(result.events).toContainEqual(
      expect.objectContaining({ about: friend, reason: 'phantom' }),
    );
    expect(result.metrics).toMatchObject({ ...UNHARMED, stolen_places: 1 });

    // Its engine is at most doubled, which shortens a flight by at most a factor of √2.
    const unaided = (await run(race)).peers[friend].score;
    expect(result.peers[friend].score).toBeGreaterThan(unaided);
    expect(result.peers[friend].score).toBeLessThanOrEqual(Math.ceil(Math.SQRT2 * unaided));
  });

  it.each([
    [{ ...race, cheaters: [{ cheat: 'phantom', count: 1 }] }, 'at least 2'],
    [{ cheaters: [{ cheat: 'phantom' }] }, 'physics.collisions'],
  ])('is refused as %j', (scenario, words) => {
    expect(() => scenarioOf(scenario)).toThrow(words);
  });
});
