import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadScenario, runScenario, verifyProof } from '../../dist/index.js';
import { FIELDS } from '../../games/race/physics/ship.js';
import { stateOf, withState } from '../../games/sampled/state.js';

const small = (parts) =>
  loadScenario({
    peers: 4,
    duration: 3,
    network: { transport: 'virtual' },
    referees: { sample_rate: 1, penalty: 'none', backend: 'js' },
    ...parts,
  });
const cheating = small({ cheaters: [{ cheat: 'custom', name: 'teleport', start: 1 }] });
const lying = small({ corrupt_referees: [{ lie: 'custom', name: 'frame' }] });
const cheat = (teleport) => runScenario(cheating, { cheats: { teleport }, events: true });
const lie = (frame) => runScenario(lying, { lies: { frame } });

describe('a cheat of your own', () => {
  it('is recorded at the tick that it changes, and never under a built-in name', async () => {
    const { result, proofs, events } = await cheat(({ tick, legal }) =>
      tick === 50 ? { position: legal.position.with(0, legal.position[0] + 0.01) } : undefined,
    );
    expect(result.metrics).toMatchObject({ cheaters: 1, cheating_batches: 1, detection_rate: 1 });
    expect(result.peers.filter((peer) => peer.cheat)).toMatchObject([
      { cheat: 'custom:teleport', cheated_at_s: 1.25 },
    ]);
    expect(events.find(({ event }) => event === 'cheat').what).toBe('custom:teleport');
    expect(verifyProof(proofs[0])).toMatchObject({ valid: true, file: { tick: 50 } });

    expect(result.scenario.cheaters).toEqual([
      { cheat: 'custom', name: 'teleport', count: 1, start: 1, when: 'always' },
    ]);
    const stored = loadScenario(JSON.parse(JSON.stringify(result.scenario)));
    await expect(runScenario(stored)).rejects.toThrow(/cheaters.0: "teleport" is a function/);
  });

  it('is no cheat if it gives back the legal state', async () => {
    const { result } = await cheat(({ legal }) => legal);
    expect(result.metrics).toMatchObject({ cheaters: 0, false_convictions: 0 });
    expect(result.digest).toBe((await runScenario(small())).result.digest);
  });

  it('gets any sample back to the bit', () => {
    const ship = fc.record(Object.fromEntries(FIELDS.map((field) => [field, fc.integer()])));
    fc.assert(
      fc.property(ship, fc.integer({ min: 10, max: 240 }), (sample, rate) => {
        expect(withState(sample, stateOf(sample, rate), rate)).toEqual({ ...sample });
      }),
    );
  });

  it.each([
    [() => ({ position: [NaN, 0, 0] }), /"teleport", at tick 40: position.0: this takes \[x, y/],
    [() => ({ positon: [0, 0, 0] }), /did you mean "position"/],
    [() => ({ orientation: [0, 0, 0, 2] }), /length 1/],
    [async () => undefined, /cannot be async/],
    [({ legal }) => void legal.position[0]++, /read only/],
  ])('does not quietly do nothing, case %#', async (edit, message) => {
    await expect(cheat(edit)).rejects.toThrow(message);
  });
});

describe('a lie of your own', () => {
  it('makes a liar only by a vote that is false', async () => {
    expect((await lie(() => 'clean')).result.metrics).toMatchObject({
      liars: 0,
      false_convictions: 0,
    });
    const { result, proofs } = await lie(({ epoch, truth }) => (epoch === 1 ? 'violation' : truth));
    expect(result.metrics).toMatchObject({ liars: 1, liar_detection_rate: 1 });
    expect(proofs).toMatchObject([{ offence: 'false-vote', tick: 41 }]);
    expect(result.peers[proofs[0].peer].lie).toBe('custom:frame');
  });

  it('needs its function, its name, and a vote', async () => {
    await expect(runScenario(lying)).rejects.toThrow(/\{ lies: \{ "frame"/);
    await expect(lie(() => true)).rejects.toThrow(/returned true/);
    for (const entry of [{ lie: 'custom' }, { lie: 'frame', name: 'mine' }])
      expect(() => small({ corrupt_referees: [entry] })).toThrow(/needs the "name"/);
  });
});

describe('a scenario as an object', () => {
  it('takes units and overrides', () => {
    expect(loadScenario({ duration: '2 min' }, { peers: 3 })).toMatchObject({
      duration: 120,
      peers: 3,
    });
  });

  it.each([
    [{ game: { tickrate: 20 } }, /^scenario: game: unknown key "tickrate"/],
    [{ corrupt_referees: [{ lie: () => 'clean' }] }, /"lie" is a function/],
    [{ cheaters: NaN }, /"cheaters" is NaN/],
  ])('refuses %o', (data, message) => {
    expect(() => loadScenario(data)).toThrow(message);
  });
});
