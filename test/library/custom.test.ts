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

describe('a strategy of your own', () => {
  const play = (mine, entry = {}, parts = {}) =>
    runScenario(small({ cheaters: [{ cheat: 'custom', strategy: 'mine', ...entry }], ...parts }), {
      strategies: { mine },
      events: true,
    });
  const recorded = ({ events }) => events.filter(({ what }) => what === 'custom:mine');
  /** Why the strategist was suspected, and by how many. */
  const suspicions = ({ events, result }) => {
    const all = events.filter(
      ({ standing, about }) => standing === 'suspected' && result.peers[about].cheat,
    );
    return [
      [...new Set(all.map(({ reason }) => reason))],
      new Set(all.map(({ peer }) => peer)).size,
    ];
  };

  it('sees each message for each receiver, and is no mischief if it changes none', async () => {
    const seen = [];
    const run = await play((message) => void seen.push(message));
    const peer = run.result.peers.findIndex(({ cheat }) => cheat === 'custom:mine');
    expect(seen.filter(({ epoch }) => epoch === 1)).toMatchObject(
      [0, 1, 2, 3]
        .filter((to) => to !== peer)
        .map((to) => ({ peer, kind: 'envelope', to, colluder: false, author: peer, time: 2 })),
    );
    expect(recorded(run)).toEqual([]);
    expect(run.result.digest).toBe((await runScenario(small())).result.digest);
    expect(recorded(await play(({ to }) => ({ delay: -1, to: [to] })))).toEqual([]);
  });

  it.each([
    ['drops', () => 'drop'],
    ['delays', () => ({ delay: 3 })],
    ['redirects', ({ peer }) => ({ to: [peer] })],
  ])('is suspected, and not convicted, if it %s everything', async (_, strategy) => {
    const run = await play(strategy);
    expect(suspicions(run)).toEqual([['late'], 3]);
    expect(recorded(run)[0]).toMatchObject({ event: 'mischief', t_s: 1 });
    expect(run.proofs).toEqual([]);
  });

  it('reaches those that it names, and no others', async () => {
    const { result, events } = await play(({ peer }) => ({ to: [(peer + 1) % 4] }));
    const peer = result.peers.findIndex(({ cheat }) => cheat);
    const suspecting = events.filter(({ about }) => about === peer).map((event) => event.peer);
    expect(suspecting).not.toContain((peer + 1) % 4);
    expect(suspecting).not.toEqual([]);
  });

  it('hastens only what its lead has written', async () => {
    const lead = { strategy_lead: '2 s' };
    expect(suspicions(await play(() => ({ delay: -2 }), lead))).toEqual([['early'], 3]);
    // Its envelopes leave on time, but were written before the calls that they should answer.
    const patient = await play(() => undefined, lead);
    expect([suspicions(patient), recorded(patient)]).toEqual([[['no-vote'], 3], []]);
  });

  it('goes with a cheat, plays in a baseline, and repeats with its seed', async () => {
    const receivers = new Set();
    const fickle = ({ to, random }) => (receivers.add(to), { delay: random() });
    const again = () =>
      play(fickle, { cheat: 'teleport', start: 1 }, { baselines: ['trusted-referee'] });
    const { result } = await again();
    expect(result.metrics).toMatchObject({ cheaters: 1, detection_rate: 1 });
    expect(receivers).toContain('server');
    expect((await again()).result.digest).toBe(result.digest);
  });

  it.each([
    [() => 'skip', /"mine", at 1.000 s: it returned "skip"; return nothing, "drop"/],
    [() => null, /it returned null/],
    [() => ({ delay: NaN }), /delay: this takes seconds/],
    [() => ({ dealy: 1 }), /did you mean "delay"/],
    [() => ({ to: 1 }), /to: this takes a list of peers/],
    [() => ({ to: [4] }), /to.0: .* from 0 to 3/],
    [async () => 'drop', /cannot be async/],
    [undefined, /\{ strategies: \{ "mine"/],
  ])('does not quietly do nothing, case %#', async (strategy, message) => {
    await expect(play(strategy)).rejects.toThrow(message);
  });

  it.each([
    [{ cheat: 'custom' }, /needs the "name" of your function, or a "strategy"/],
    [{ cheat: 'teleport', strategy_lead: 1 }, /needs a "strategy"/],
  ])('refuses %o', (entry, message) => {
    expect(() => small({ cheaters: [entry] })).toThrow(message);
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
