// A game from a module, against every network cheat, lie and baseline.
import { describe, expect, it } from 'vitest';
import { loadScenario, runScenario } from '../../../dist/index.js';
import { NETWORK_CHEATS } from '../../../sim/adversaries/cheats.js';
import { LIE_NAMES } from '../../../sim/adversaries/lies.js';
import { convicted, run, withRole } from '../../support/matches.js';
import { KART, PADDED } from './rig.js';

const SPEEDING = [{ cheat: 'speed', start: 1 }];

describe.each([
  ['small', 'hopper'],
  ['large', PADDED],
])('with %s states', (_, module) => {
  const game = { module, tick_rate: 20 };
  const PROVABLE = ['equivocate', 'undo', 'false-sector', 'false-update'];

  it.each(NETWORK_CHEATS.filter((cheat) => cheat !== 'uncited'))(
    '%s ends as in the race',
    async (cheat) => {
      const sectors = cheat === 'false-sector' ? 'on' : 'off';
      const result = await run({
        game,
        peers: 6,
        duration: 6,
        network: { update_rate: 5, sectors, signatures: 'modelled' },
        cheaters: [{ cheat }],
      });
      const [cheater] = withRole(result, 'cheater');
      expect(convicted(result)).toEqual(PROVABLE.includes(cheat) ? [cheater] : []);
      const { cheated_at_s, misbehaved_at_s } = result.peers[cheater];
      expect(cheated_at_s ?? misbehaved_at_s).toBeGreaterThan(0);
      expect(result.metrics.false_suspicions).toBe(0);
    },
  );

  it.each(LIE_NAMES)('a referee that lies by %s shields nobody, and frames nobody', async (lie) => {
    const { metrics } = await run({
      game,
      peers: 7,
      duration: 5,
      network: { signatures: 'modelled' },
      cheaters: SPEEDING,
      corrupt_referees: [{ count: 2, lie }],
    });
    expect(metrics).toMatchObject({ detection_rate: 1, false_convictions: 0 });
    expect(metrics.liar_detection_rate ?? 1).toBe(1);
  });

  it('a crash between two updates contradicts neither', async () => {
    const faults = [{ fault: 'crash', count: 3, start: 2.45, duration: 2 }];
    const result = await run({
      game,
      network: { update_rate: 10, faults },
      referees: { podium: 'all' },
    });
    expect(convicted(result)).toEqual([]);
    expect(result.podium).toHaveLength(10);
    expect(result.metrics.false_suspicions).toBe(0);
  });

  it('the podium convicts what no audit saw', async () => {
    const cheaters = [{ cheat: 'phantom-coin' }];
    const result = await run({
      game,
      duration: 40,
      peers: 4,
      referees: { sample_rate: 0, podium: 'all' },
      cheaters,
    });
    expect(convicted(result)).toEqual(withRole(result, 'cheater'));
    expect(result.podium).toHaveLength(3);
    expect(result.podiumFile.podium).toEqual(result.podium);
  });

  it('each baseline plays it, honest, corrupt or down for a time', async () => {
    const baselines = ['central', 'trusted-referee', 'authoritative'];
    const under = async (server) => {
      const result = await run({
        game,
        peers: 5,
        duration: 8,
        cheaters: SPEEDING,
        baselines,
        server,
      });
      return baselines.map((name) => result.baselines[name]);
    };
    const figures = (results, name) => results.map(({ metrics }) => metrics[name]);
    const honest = await under({});
    expect(figures(honest, 'detection_rate')).toEqual([1, 1, null]);
    expect(figures(honest, 'false_convictions')).toEqual([0, 0, 0]);
    // A server has replayed the segment before, so it fetches no state.
    expect(honest.map(({ traffic }) => traffic.snapshot)).toEqual([0, 0, 0]);
    for (const { podium } of honest) expect(podium[0].score).toBeGreaterThan(0);
    expect(figures(await under({ lie: 'acquit' }), 'detection_rate')).toEqual([0, 0, 0]);
    expect(figures(await under({ lie: 'frame' }), 'false_convictions')).toEqual([4, 4, 4]);
    const interrupted = await under({ crash: { start: 0.5, duration: 3 } });
    expect(figures(interrupted, 'detection_rate')).toEqual([1, 1, null]);
    expect(interrupted.map(({ podium }) => podium.length)).toEqual([3, 3, 3]);
  });
});

it('measures detection as the closed form gives it', async () => {
  const scenario = loadScenario('theory', {
    game: { module: KART, tick_rate: 10 },
    cheaters: [{ count: 4, cheat: 'nitro', start: 0 }],
    duration: 100,
    'referees.sample_rate': 0.5,
    'network.signatures': 'modelled',
    expect: [],
  });
  const { metrics } = (await runScenario(scenario)).result;
  const p = metrics.predicted_batch_detection_rate;
  expect(Math.abs(metrics.batch_detection_rate - p)).toBeLessThan(
    3.5 * Math.sqrt((p * (1 - p)) / 300),
  );
});
