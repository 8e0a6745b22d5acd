// Honest peers on a bad network: never convicted, and clear again afterwards.
import { describe, expect, it } from 'vitest';
import { envelopeIn, intercept, later } from '../../sim/adversaries/intercept.js';
import { convicted, indicesOf, run, stage, withRole } from '../support/matches.js';

const UNHARMED = { false_convictions: 0, false_suspicions: 0, verdict_agreement: 1 };

/** The fault strikes from 3 s to 13 s, and meanwhile a cheater jumps once. */
async function struck(fault, more = {}) {
  const { network = { faults: [{ count: 2, start: 3, duration: 10, ...fault }] } } = more;
  const result = await stage({
    duration: 20,
    cheaters: [{ cheat: 'teleport', start: 6, every: 'once' }],
    ...more,
    network: { signatures: 'modelled', ...network },
  });
  const victims = indicesOf(result.peers, ({ faults }) => faults.length > 0);
  const during = (what, node) =>
    result.notes.filter(
      (note) => note.what === what && note.node === node && note.atMs > 3100 && note.atMs < 13_000,
    );
  return { ...result, victims, during };
}

function expectRecovery(result) {
  expect(result.metrics).toMatchObject({ detection_rate: 1, ...UNHARMED });
  expect(convicted(result)).toEqual(withRole(result, 'cheater'));
  const honest = withRole(result, 'honest');
  for (const node of honest) {
    const held = result.notes.filter(
      (note) => note.what === 'holds' && note.node === node && honest.includes(note.mover),
    );
    const distinct = new Set(held.map(({ mover, epoch }) => `${mover}/${epoch}`));
    expect(distinct.size).toBe(result.match.schedule.playEpochs * (honest.length - 1));
  }
}

it('no packets for 10 s, then all at once', async () => {
  const result = await struck({ fault: 'stall' });
  for (const victim of result.victims) {
    expect(result.during('holds', victim)).toEqual([]);
    expect(result.peers[victim]).toMatchObject({ role: 'honest', ever_suspected: true });
    expect(
      result.notes.filter(
        ({ what, node, atMs }) =>
          what === 'holds' && node === victim && atMs > 13_000 && atMs < 13_300,
      ).length,
    ).toBeGreaterThan(60);
  }
  expectRecovery(result);
});

it('a partition', async () => {
  const result = await struck({ fault: 'partition', count: 4 });
  const heardFrom = result.victims.flatMap((victim) =>
    result.during('holds', victim).map(({ mover }) => mover),
  );
  expect(new Set(heardFrom)).toEqual(new Set(result.victims));
  expect(result.packets.cut).toBeGreaterThan(0);
  expectRecovery(result);
});

describe('a crash', () => {
  it.each([3, 3.0005, 3.002])(
    'at %d s never leads to a second signature for a slot',
    async (start) => {
      const result = await struck({ fault: 'crash', start });
      for (const victim of result.victims) {
        expect(result.during('signed', victim)).toEqual([]);
        const epochs = result.notes
          .filter(({ what, node }) => what === 'signed' && node === victim)
          .map(({ epoch }) => epoch);
        expect(epochs).toEqual([...Array(result.match.schedule.lastEpoch + 1).keys()]);
        // It had the first epochs before it crashed, and has had to fetch them again.
        expect(
          result.notes.some(
            ({ what, node, epoch, atMs }) =>
              what === 'holds' && node === victim && epoch === 0 && atMs > 13_000,
          ),
        ).toBe(true);
      }
      // It takes up its seats again, and nobody blames it for the votes that it lost with its memory.
      const voters = result.notes.filter(({ what, epoch }) => what === 'voted' && epoch >= 13);
      expect(voters.map(({ node }) => node)).toEqual(expect.arrayContaining(result.victims));
      expect(result.notes.filter(({ reason }) => reason === 'no-vote')).toEqual([]);
      expectRecovery(result);
    },
  );

  it('late in a long match finds the chains again, though their beginnings are forgotten', async () => {
    const faults = [{ fault: 'crash', start: 150, duration: 10 }];
    expectRecovery(
      await struck({}, { peers: 4, duration: 170, game: { tick_rate: 10 }, network: { faults } }),
    );
  });

  it('for good leaves the peer suspected, and out of the judging', async () => {
    const result = await struck({ fault: 'crash', duration: '1 h' });
    expect(result.metrics).toMatchObject({
      detection_rate: 1,
      false_convictions: 0,
      false_suspicions: 2,
    });
  });
});

it.each([
  [{ fault: 'clock-skew', offset: 6 }, 16],
  [{ fault: 'clock-skew', offset: -6 }, 4],
  [{ fault: 'clock-drift', factor: 1.5 }, 13.5],
  [{ fault: 'clock-drift', factor: 0.5 }, 6.5],
])('%j reads %d s at 10 s', async (fault, reading) => {
  const result = await struck(fault);
  for (const victim of result.victims) {
    const signed = result.notes.filter(
      ({ what, node, atMs }) => what === 'signed' && node === victim && atMs < 10_050,
    );
    expect(signed).toHaveLength(Math.floor(reading));
    expect(result.peers[victim].ever_suspected).toBe(true);
  }
  expectRecovery(result);
});

it.each([
  [{ loss: '30%' }, 'lost'],
  [{ duplicates: '30%' }, 'duplicated'],
  [{ reordering: '30%' }, 'reordered'],
])('%j', async (network, fate) => {
  const result = await struck({}, { network });
  expect(result.packets[fate] / result.packets.sent).toBeCloseTo(0.3, 1);
  expectRecovery(result);
});

it('jitter', async () => {
  const [calm, rough] = await Promise.all(
    [0, '600 ms'].map((jitter) => struck({}, { network: { jitter } })),
  );
  expect(rough.metrics.update_delay_p50_s).toBeGreaterThan(calm.metrics.update_delay_p50_s + 0.2);
  expectRecovery(rough);
});

it('a referee whose own timer fires late blames nobody', async () => {
  // Frozen from 4.5 s to 9 s. It wakes to its overdue timer first, and only then to its packets.
  const frozen = (machine) => ({
    handle(event, nowMs) {
      if (event.alarm?.held) return machine.handle(event.alarm.held, nowMs);
      if (nowMs < 4500 || nowMs >= 9000) return machine.handle(event, nowMs);
      return [
        { type: 'timer', atMs: event.type === 'timer' ? 9000 : 9002, alarm: { held: event } },
      ];
    },
  });
  const result = await stage({ duration: 15 }, (machine, peer) =>
    peer === 0 ? frozen(machine) : machine,
  );
  const suspicions = result.notes.filter(({ what }) => what === 'suspected');
  expect(suspicions.some(({ peer }) => peer === 0)).toBe(true);
  expect(suspicions.filter(({ node, reason }) => node === 0 && reason === 'late')).toEqual([]);
  expect(result.metrics).toMatchObject(UNHARMED);
});

it('a stale segment that arrives after newer ones', async () => {
  const result = await stage({}, (machine, peer, _, match) =>
    intercept(machine, {
      rewrite: (effect, nowMs) =>
        peer === 0 && envelopeIn({ match }, effect)?.epoch === 2 && nowMs < 6500
          ? [later(6500, () => [effect])]
          : [effect],
    }),
  );
  const held = result.notes.filter(
    ({ what, node, mover }) => what === 'holds' && node === 1 && mover === 0,
  );
  expect(held.map(({ epoch }) => epoch)).toEqual([...Array(10).keys()]);
  expect(held.filter(({ atMs }) => atMs > 6500 && atMs < 7000).map(({ epoch }) => epoch)).toEqual([
    2, 3, 4, 5,
  ]);
  expect(result.peers[0]).toMatchObject({ ever_suspected: true, standing: 'clear' });
});

it('ships that spend the match bouncing in a corner are clear', async () => {
  const { peers, metrics } = await stage({
    physics: { bounds: [50, 50, 50], gravity: [-20, -20, -20] },
    ships: { engine_thrust: '20 kN' },
  });
  expect(
    peers.every(({ standing, targets_reached }) => standing === 'clear' && targets_reached < 3),
  ).toBe(true);
  expect(metrics.audited_share).toBe(1);
});

it('a conviction after the last envelope still reaches peers that gossip misses', async () => {
  // The cheater's segment reaches one peer only, after the match, and nobody's proofs are gossiped.
  const scenario = { duration: 1, cheaters: [{ cheat: 'teleport', start: 0.5 }] };
  const result = await stage(scenario, (machine, peer, { participants }) =>
    intercept(machine, {
      rewrite(effect, nowMs) {
        const isPacket = effect.type === 'publish' || effect.type === 'send';
        if (!participants.roster[peer].cheating)
          return effect.type === 'publish' && !effect.to && nowMs > 29_000 ? [] : [effect];
        const lone = { ...effect, type: 'send', to: (peer + 1) % 10 };
        return !isPacket ? [effect] : nowMs < 1100 ? [later(30_000, () => [lone])] : [];
      },
    }),
  );
  expect(result.metrics).toMatchObject({ detection_rate: 1, ...UNHARMED });
  expect(result.metrics.detection_p50_s).toBeGreaterThan(29);
});

it.each(['stall', 'partition'])(
  'a %s of 200 short epochs is bridged, with nothing dropped',
  async (fault) => {
    const faults = [{ fault, start: 1, duration: 10 }];
    const result = await struck(
      {},
      { peers: 4, duration: 13, game: { epoch: '50 ms' }, network: { latency: '5 ms', faults } },
    );
    expect(result.metrics.dropped_messages).toBe(0);
    expectRecovery(result);
  },
);

it('a peer cut off for longer than history is kept learns of convictions, and ends clear', async () => {
  const { metrics, warnings } = await run({
    peers: 5,
    duration: 190,
    game: { tick_rate: 10 },
    network: { faults: [{ fault: 'partition', start: 5, duration: 170 }] },
    cheaters: [{ cheat: 'teleport', start: 140 }],
  });
  expect(metrics).toMatchObject({ detection_rate: 1, ...UNHARMED });
  expect(warnings).toEqual([]);
});
