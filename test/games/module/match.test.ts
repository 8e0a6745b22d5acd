// A game from a module, in the laboratory.
import { describe, expect, it } from 'vitest';
import { runScenario, verifyPodium, verifyProof } from '../../../dist/index.js';
import { envelopeIn } from '../../../sim/adversaries/intercept.js';
import { convicted, run, scenarioOf, stage, withRole } from '../../support/matches.js';
import { tampering } from '../../support/tampering.js';
import { HOPPER, KART, kartWith, PADDED } from './rig.js';

const SPEEDING = [{ cheat: 'speed', start: 1 }];

it.each(['air-jump', 'no-cooldown', 'speed', 'through-walls', 'phantom-coin'])(
  "convicts hopper's %s, and whoever passed it, with proofs that hold offline",
  async (cheat) => {
    const result = await run({
      game: HOPPER,
      cheaters: [{ cheat, start: 0.5 }],
      corrupt_referees: [{ count: 3, lie: 'acquit' }],
    });
    expect(result.metrics).toMatchObject({ cheaters: 1, detection_rate: 1, false_convictions: 0 });
    expect(result.metrics.liar_detection_rate ?? 1).toBe(1);
    expect(result.proofs.map((proof) => verifyProof(proof).file.peer)).toEqual(convicted(result));
    expect(verifyPodium(result.podiumFile).file.podium).toEqual(result.podium);
  },
);

it('takes a cheat that gives the legal state for none', async () => {
  const module = kartWith('cheats: { Idle: (...given) => kart.step(...given) }');
  const result = await run({ game: { module }, duration: 3, cheaters: [{ cheat: 'idle' }] });
  expect([result.metrics.cheaters, convicted(result)]).toEqual([0, []]);
});

it('gives a seed one digest, and other options another', async () => {
  const digestOf = async (options) =>
    (await run({ game: { module: KART, options }, duration: 3 })).digest;
  expect(await digestOf({ track: 20 })).toBe(await digestOf({}));
  expect(await digestOf({ track: 5 })).not.toBe(await digestOf({}));
});

describe('a large state', () => {
  const game = { module: PADDED, tick_rate: 20 };

  it('is fetched only for an audit', async () => {
    const bytesAt = async (rate) =>
      (await run({ game, referees: { sample_rate: rate } })).traffic.snapshot;
    expect(await bytesAt(0)).toBe(0);
    // Each of about seven referees of a segment receives its 618 bytes, which its mover sends.
    expect(await bytesAt(1)).toBeGreaterThan(2 * 5 * 618 * 0.9);
    expect(await bytesAt(1)).toBeLessThan(2 * 8 * 630);
  });

  it('is held in the proof', async () => {
    const { proofs } = await run({ game, cheaters: [{ cheat: 'speed' }] });
    expect(Buffer.from(proofs[0].proof, 'base64').length).toBeGreaterThan(618);
    const { default: padded } = await import(PADDED);
    expect(verifyProof(proofs[0], { game: padded }).valid).toBe(true);
  });

  it('that is kept back is a hole: its mover is suspected, is not shown, and takes no place', async () => {
    const scenario = scenarioOf({
      game,
      duration: 20,
      cheaters: [{ cheat: 'phantom-coin', strategy: 'mute' }],
      referees: { podium: 0 },
    });
    const strategies = { mute: ({ kind }) => (kind === 'snapshot' ? 'drop' : undefined) };
    const { result } = await runScenario(scenario, { strategies });
    expect(result.peers.map(({ standing }) => standing).sort()).toEqual([
      ...Array(9).fill('clear'),
      'suspected',
    ]);
    expect(result.peers[withRole(result, 'cheater')[0]].standing).toBe('suspected');

    const withPodium = { ...scenario, referees: { ...scenario.referees, podium: 3 } };
    const placed = (await runScenario(withPodium, { strategies })).result;
    expect(placed.metrics).toMatchObject({ detection_rate: 1, stolen_places: 0 });
  });

  it('that comes after its seats have abstained still convicts', async () => {
    const cheaters = [{ ...SPEEDING[0], stop: 1.5, strategy: 'slow' }];
    const scenario = scenarioOf({ game, cheaters, referees: { podium: 0 } });
    const slow = ({ kind }) => (kind === 'snapshot' ? { delay: 4 } : undefined);
    const { result } = await runScenario(scenario, { strategies: { slow } });
    expect(result.metrics).toMatchObject({ detection_rate: 1, false_convictions: 0 });
  });

  it('is not held against its mover by a referee with a long backlog', async () => {
    const faults = [{ fault: 'partition', count: 1, start: 1, duration: 40 }];
    const { events, peers } = await run({ game, peers: 3, duration: 60, network: { faults } });
    const away = peers.findIndex(({ faults }) => faults.length > 0);
    const verdicts = events.filter(
      ({ peer, standing, t_s }) => peer === away && standing && t_s > 42,
    );
    expect(verdicts.map(({ standing }) => standing)).toEqual(['clear', 'clear']);
    expect(verdicts.at(-1).t_s).toBeLessThan(47);
  });

  it('past the limit is refused', async () => {
    const module = kartWith('save: () => new Uint8Array(230_000)');
    await expect(run({ game: { module } })).rejects.toThrow(/230000 bytes, and the most is 225280/);
  });
});

describe('players who meet', () => {
  /** Every kart is pushed east by each other one that is within 3 m along the track. */
  const jostling = (extra = '', parts = '') =>
    kartWith(
      `${parts}
      meeting: {
        range: 100,
        pose: ({ flags }) => Uint8Array.of(flags),
        touches: ({ x }, { position }) => Math.abs(x - position[0]) < 3,
      },
      step(state, input, context) {
        state.x += broken;
        for (const { pose } of context.others) { state.x += 0.01; ${extra} }
        return kart.step(state, input, context);
      },
      cheats: { flags: (state, ...rest) => kart.step({ ...state, flags: 200 }, ...rest) }`,
      'let broken = 0; const deeper = () => deeper() + 1;',
    );

  it('cite each other, and are judged by what they cite', async () => {
    let citations = 0;
    const count = (effect, { match }) => {
      citations += envelopeIn({ match }, effect)?.segment?.cited.length ?? 0;
      return [effect];
    };
    const faults = [{ fault: 'crash', count: 3, start: 4.45, duration: 1 }];
    const scenario = { game: { module: jostling() }, network: { update_rate: 10, faults } };
    const result = await stage(
      scenario,
      tampering(count, () => true),
    );
    expect(citations).toBeGreaterThan(20);
    expect(convicted(result)).toEqual([]);
    expect(result.podium).toHaveLength(3);
  });

  it('score alike under an authoritative server, whether their states are large or small', async () => {
    const scoresWith = async (parts) => {
      const game = { module: jostling('state.x += 0.1;', parts), options: { track: 8 } };
      const result = await run({ game, peers: 4, duration: 40, baselines: ['authoritative'] });
      return result.baselines.authoritative.peers.reduce((sum, { score }) => sum + score, 0);
    };
    const small = await scoresWith('');
    expect(await scoresWith('largeStates: true,')).toBeGreaterThan(0.8 * small);
  });

  it('suspect one that leaves them out', async () => {
    const result = await run({ game: { module: jostling() }, cheaters: [{ cheat: 'uncited' }] });
    const suspected = result.events.filter(({ reason }) => reason === 'uncited');
    expect(new Set(suspected.map(({ about }) => about))).toEqual(
      new Set(withRole(result, 'cheater')),
    );
    expect(convicted(result)).toEqual([]);
  });

  it.each([
    ['throws', "if (pose[0] >= 200) throw new Error('no such flag');"],
    ['loses its position', 'if (pose[0] >= 200) state.x = NaN;'],
    ['is left broken', "if (pose[0] >= 200) { broken = 1; throw new Error('panic'); }"],
    ['runs out of stack', 'if (pose[0] >= 200) deeper();'],
  ])('play a tick again alone where a hostile pose means that the game %s', async (_, extra) => {
    const result = await run({
      game: { module: jostling(extra, 'load() { broken = 0; },') },
      referees: { penalty: 'none' },
      cheaters: [{ cheat: 'flags', start: 0 }],
    });
    expect(convicted(result)).toEqual(withRole(result, 'cheater'));
    expect(result.podium).toHaveLength(3);
  });
});
