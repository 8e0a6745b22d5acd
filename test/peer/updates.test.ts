import { describe, expect, it } from 'vitest';
import { stepped } from '../../games/race/physics/step.js';
import { honestAuthor } from '../../peer/author.js';
import { Peer } from '../../peer/peer.js';
import { Cadence } from '../../protocol/cadence.js';
import { encodePacket } from '../../protocol/codec.js';
import { Header } from '../../protocol/generated/wire.js';
import { openPacket } from '../../protocol/packet.js';
import { sealUpdate, Update } from '../../protocol/update.js';
import { doubleUpdate, encodeProof, falseUpdate } from '../../referee/proof.js';
import { intercept } from '../../sim/adversaries/intercept.js';
import { verifyEvidence, verifyProof } from '../../embed/proof-file.js';
import { convicted, run, scenarioOf, stage, withRole } from '../support/matches.js';
import { flying, table } from '../support/table.js';
import { readShips, writeShips } from '../../games/race/samples.js';

it.each([1, 7, 30, 40])('a cadence of %d has that many ticks a second', (rate) => {
  const cadence = new Cadence(40, rate);
  const ticks = Array.from({ length: 80 }, (_, i) => i + 1).filter((t) => cadence.includes(t));
  expect(ticks).toHaveLength(2 * rate);
  expect([0, ...ticks.slice(0, -1)].map((tick) => cadence.after(tick))).toEqual(ticks);
  expect(ticks.map((tick) => cadence.latestAt(25 * tick + 1))).toEqual(ticks);
});

describe('a receiver', async () => {
  const { participants, match, pilot, fly } = await table({ duration: 20 });
  const envelopes = fly(1, 12);
  const shipAt = (tick) =>
    readShips(envelopes[match.schedule.epochOf(tick)].segment.movement.stateAt(tick))[0];
  const signed = (tick, { shift = 0, signer = 1, mover = 1, under = match } = {}) =>
    sealUpdate(under, participants.roster[signer].identity.signer, {
      mover,
      tick,
      state: writeShips([{ ...shipAt(tick), px: shipAt(tick).px + shift }]),
    });
  const update = (...args) => encodePacket({ update: signed(...args) });

  /** What peer 0, which expects an update every other tick, makes of these packets. */
  function hears(packets, { nowMs = 1000, gossip = false, cadence = new Cadence(40, 20) } = {}) {
    const { identity } = participants.roster[0];
    const author = honestAuthor(match, identity);
    const peer = new Peer({
      match,
      identity,
      author,
      moverFor: flying(match, 0, pilot(0)),
      cadence,
    });
    return packets
      .flatMap((bytes) => peer.handle({ type: 'packet', from: 2, bytes, gossip }, nowMs))
      .flatMap(({ note }) =>
        ['sees', 'convicted', 'dropped'].includes(note?.what) || note?.reason === 'early'
          ? note
          : [],
      )
      .map(({ what, tick, peer, reason }) => `${what} ${tick ?? peer ?? reason}`);
  }

  it('shows a true update once, and holds nothing against it', () => {
    expect(hears([update(2), update(2), update(40), envelopes[0].packet, update(4)])).toEqual([
      'sees 2',
      'sees 40',
    ]);
  });

  it('convicts for one unit of difference, whichever comes first', () => {
    const lie = update(40, { shift: 1 });
    expect(hears([lie, envelopes[0].packet])).toEqual(['sees 40', 'convicted 1']);
    expect(hears([envelopes[0].packet, lie])).toEqual(['convicted 1']);
  });

  it('drops a forgery, before or after the segment or the true update', () => {
    const forged = update(2, { shift: 1, signer: 2 });
    expect(hears([forged, update(2), forged, envelopes[0].packet, forged])).toEqual([
      'dropped forged',
      'sees 2',
      'dropped forged',
      'dropped forged',
    ]);
  });

  it('takes one for each tick of the cadence, and no more', () => {
    expect(hears([update(3), update(2), update(2)])).toEqual(['dropped over-rate', 'sees 2']);
  });

  it('convicts for two different updates for one tick, with no segment', () => {
    expect(hears([update(2), update(2, { shift: 1 })])).toEqual(['sees 2', 'convicted 1']);
    const verify = (...pair) =>
      verifyEvidence(
        match.charter,
        encodeProof(doubleUpdate(...pair.map((one) => Update.read(match, one)))),
      );
    const twin = { shift: 1 };
    expect(verify(signed(2), signed(2, twin)).file).toMatchObject({ peer: 1, tick: 2 });
    for (const other of [
      signed(2),
      signed(4),
      signed(2, { ...twin, signer: 2 }),
      signed(2, { ...twin, signer: 2, mover: 2 }),
    ])
      expect(verify(signed(2), other).valid).toBe(false);
  });

  it('shows none before its tick, and suspects a mover that is far ahead', () => {
    expect(hears([update(40), update(42), update(60), update(62)])).toEqual([
      'sees 40',
      'suspected 1',
    ]);
  });

  it('shows none of a mover with an old hole, until that is filled', () => {
    const late = [update(120), update(122), envelopes[0].packet, update(124)];
    expect(hears(late, { nowMs: 12_000 })).toEqual(['sees 120', 'sees 124']);
  });

  it('takes none by gossip, or in a match without updates', () => {
    expect(hears([update(2)], { gossip: true })).toEqual(['dropped malformed']);
    expect(hears([update(2)], { cadence: null })).toEqual(['dropped malformed']);
  });

  it('accepts no proof but a contradiction by one mover in one match', async () => {
    const verify = (envelope, ...args) =>
      verifyEvidence(
        match.charter,
        encodeProof(falseUpdate(envelope, Update.read(match, signed(...args)))),
      );
    expect(verify(envelopes[1], 41, { shift: 1 }).file).toMatchObject({
      peer: 1,
      offence: 'false-update',
      tick: 41,
    });
    const elsewhere = (await table({ duration: 21 })).match;
    for (const verification of [
      verify(envelopes[1], 41),
      verify(envelopes[1], 39),
      verify(envelopes[0], 41, { shift: 1 }),
      verify(envelopes[1], 41, { shift: 1, signer: 2 }),
      verify(envelopes[1], 41, { shift: 1, signer: 2, mover: 2 }),
      verify(envelopes[1], 41, { shift: 1, under: elsewhere }),
    ])
      expect(verification.valid).toBe(false);
  });
});

describe('a match with updates', () => {
  const small = { peers: 4, duration: 6 };

  it('is the same race as one without, with the same votes', async () => {
    const playAt = async (update_rate) => {
      const { notes } = await stage({
        ...small,
        cheaters: [{ cheat: 'teleport' }],
        referees: { penalty: 'none' },
        network: { update_rate },
      });
      return notes.flatMap(({ what, header, vote }) =>
        what === 'signed' ? Header.decode(header).pose : (vote ?? []),
      );
    };
    expect(await playAt(7)).toEqual(await playAt('off'));
  });

  it('makes no receiver replay a segment whose updates all came', async () => {
    const quiet = { ...small, referees: { sample_rate: 0, podium: 0 } };
    const checked = async (loss) =>
      (await run({ ...quiet, network: { update_rate: 10, loss } })).metrics
        .busiest_node_samples_per_s;
    expect(await checked(0)).toBe(0);
    expect(await checked(0.1)).toBeGreaterThan(0);
  });

  it.each([
    [40, 0.04, 0.04],
    [10, 0.065, 0.115],
  ])('at %d a second is as late as the wait and one hop', async (rate, median, high) => {
    const { metrics } = await run({ ...small, network: { update_rate: rate } });
    expect(metrics).toMatchObject({
      update_delay_p50_s: median,
      update_delay_p95_s: high,
      timely_share: 1,
      dropped_messages: 0,
    });
  });

  it('shows a jump as it happens, and convicts for the segment', async () => {
    const positions = new Map();
    const cheaters = [{ cheat: 'teleport', start: 2.5, every: 'once' }];
    const result = await stage(
      { ...small, network: { update_rate: 40 }, cheaters },
      (machine, peer, { participants }, match) =>
        intercept(machine, {
          rewrite(effect, nowMs) {
            const { update } = (effect.type === 'send' && openPacket(match, effect.bytes)) || {};
            if (update && participants.roster[peer].cheating)
              positions.set(nowMs, readShips(update.state)[0]);
            return [effect];
          },
        }),
    );
    const [a, b] = [positions.get(2475), positions.get(2500)];
    expect(Math.hypot(a.px - b.px, a.py - b.py, a.pz - b.pz) / 65536).toBeGreaterThan(19);
    const [proof] = result.observations.proofs.values();
    expect(verifyEvidence(result.match.charter, proof).file.offence).toBe('bad-segment');
  });

  it('convicts for false updates with no audit, by a proof that stands alone', async () => {
    const result = await run({
      ...small,
      network: { update_rate: 10 },
      referees: { sample_rate: 0 },
      cheaters: [{ cheat: 'false-update', start: 2.45 }],
    });
    expect(convicted(result)).toEqual(withRole(result, 'cheater'));
    expect(result.metrics.detection_p50_s).toBeCloseTo(0.54, 1);
    expect(verifyProof(JSON.parse(JSON.stringify(result.proofs[0]))).file.tick).toBe(100);
  });

  it('drops the updates that a spoofer adds to its segments', async () => {
    const dropped = async (rate) =>
      (await run({ ...small, network: { update_rate: rate }, cheaters: [{ cheat: 'spoof' }] }))
        .metrics;
    const [without, withUpdates] = [await dropped(0), await dropped(10)];
    expect(withUpdates.dropped_messages).toBeGreaterThan(without.dropped_messages);
    expect(withUpdates.false_convictions).toBe(0);
  });

  it('counts no cheating segment that was never signed', async () => {
    const { metrics } = await run({
      ...small,
      network: { update_rate: 40 },
      cheaters: [{ cheat: 'drift', start: 1.5 }],
      baselines: ['central'],
    }).then(({ baselines }) => baselines.central);
    expect(metrics).toMatchObject({ cheating_batches: 1, batch_detection_rate: 1 });
  });

  it.each([
    { fault: 'stall', duration: 3 },
    { fault: 'clock-skew', offset: 2.3, duration: 2 },
    { fault: 'clock-skew', offset: -2.3, duration: 2 },
    { fault: 'clock-drift', factor: 2, duration: 2 },
  ])('convicts nobody, and drops nothing, for %o', async (fault) => {
    const faults = [{ ...fault, start: 1.3, count: 2 }];
    const result = await run({ ...small, network: { update_rate: 20, faults } });
    expect(convicted(result)).toEqual([]);
    expect(result.metrics).toMatchObject({ dropped_messages: 0, false_suspicions: 0 });
  });

  it('convicts nobody for a crash late in an epoch', async () => {
    const faults = [2, 3, 4].map((s) => ({
      fault: 'crash',
      count: 2,
      start: s + 0.9,
      duration: 0.05,
    }));
    expect(convicted(await run({ ...small, network: { update_rate: 20, faults } }))).toEqual([]);
  });
});

it('after a crash a mover signs the ticks that it has shown, however it would fly them now', async () => {
  const { participants, match, pilot } = await table();
  const { identity } = participants.roster[0];
  /** Plays until `untilMs`, and gives what it stored and sent. */
  const life = (flight, fromMs, untilMs, stored) => {
    const author = honestAuthor(match, identity);
    const moverFor = flying(match, 0, flight);
    const peer = new Peer({
      match,
      identity,
      author,
      moverFor,
      cadence: new Cadence(40, 20),
      stored,
    });
    const effects = peer.handle({ type: 'start' }, fromMs);
    for (const { type, alarm, atMs } of effects)
      if (type === 'timer' && atMs <= untilMs)
        effects.push(...peer.handle({ type, alarm }, Math.max(fromMs, atMs)));
    return {
      stored: new Map(
        effects.flatMap(({ type, key, bytes }) => (type === 'store' ? [[key, bytes]] : [])),
      ),
      sent: effects.flatMap(({ bytes, to }) =>
        [to].flat().includes(1) ? openPacket(match, bytes) : [],
      ),
    };
  };
  const { stored, sent } = life(pilot(0), 0, 900);
  const contradicted = (kept) => {
    const coasting = { advance: (from) => stepped(from, 0, match.game.limitsOf(0)) };
    const { segment } = life(coasting, 1000, 1000, kept).sent.find((one) => one.envelope).envelope;
    return sent.filter(({ update }) => update.contradicts(segment)).length;
  };
  expect([contradicted(stored), contradicted(new Map())]).toEqual([0, 18]);
});

it.each([
  [{ network: { update_rate: 41 } }, /at most one update a tick/],
  [{ network: { update_rate: 'on' } }, /not an update rate/],
  [{ cheaters: [{ cheat: 'false-update' }] }, /set network.update_rate/],
])('%j is refused', (scenario, message) => {
  expect(() => scenarioOf(scenario)).toThrow(message);
});
