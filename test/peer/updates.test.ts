import { describe, expect, it, vi } from 'vitest';
import { honestAuthor } from '../../peer/author.js';
import { PeerStore } from '../../peer/store.js';
import { Peer } from '../../peer/peer.js';
import { Cadence } from '../../protocol/cadence.js';
import { encodePacket } from '../../protocol/codec.js';
import { openPacket } from '../../protocol/packet.js';
import { sealUpdate, Update } from '../../protocol/update.js';
import { encodeProof, falseUpdate } from '../../referee/proof.js';
import { sampleAt } from '../../games/race/kernels/kernel.js';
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
  const shipAt = (tick) => {
    const { batch, baseTick } = envelopes[match.schedule.epochOf(tick)].segment.movement;
    return sampleAt(batch.planes, tick - baseTick);
  };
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
      .flatMap(({ note }) => (['sees', 'convicted', 'dropped'].includes(note?.what) ? note : []))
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
    expect(hears([update(3), update(2), update(2, { shift: 1 })])).toEqual([
      'dropped over-rate',
      'sees 2',
      'dropped over-rate',
    ]);
  });

  it('leaves those far ahead of its clock, or of the last segment', () => {
    expect(hears([update(200), update(202)])).toEqual(['sees 200']);
    const late = [update(320), update(322), envelopes[0].packet, update(324)];
    expect(hears(late, { nowMs: 12_000 })).toEqual(['sees 320', 'sees 324']);
  });

  it('takes none by gossip, or in a match without updates', () => {
    expect(hears([update(2)], { gossip: true })).toEqual(['dropped malformed']);
    expect(hears([update(2)], { cadence: null })).toEqual(['dropped malformed']);
  });

  it('accepts no proof but a contradiction by one mover in one match', async () => {
    const verify = (envelope, ...args) =>
      verifyEvidence(
        participants.charter,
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
      // In the lead-in, where only positions are repeated.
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

  it('signs the same envelopes as one without', async () => {
    const cheaters = [{ cheat: 'teleport' }];
    const digestAt = async (rate) =>
      (
        await run({
          ...small,
          cheaters,
          referees: { penalty: 'none' },
          network: { update_rate: rate },
        })
      ).digest;
    expect(await digestAt(7)).toBe(await digestAt('off'));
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
    expect(verifyEvidence(result.participants.charter, proof).file.offence).toBe('bad-segment');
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

  it('convicts nobody for a crash, because what was flown is stored', async () => {
    // Late in every epoch, so that one of them follows a turn for the next target.
    const faults = [2, 3, 4, 5, 6].map((s) => ({
      fault: 'crash',
      count: 2,
      start: s + 0.9,
      duration: 0.05,
    }));
    const scenario = { peers: 4, duration: 8, network: { update_rate: 20, faults } };
    expect(convicted(await run(scenario))).toEqual([]);
    vi.spyOn(PeerStore.prototype, 'played').mockImplementation(() => {});
    expect(convicted(await stage(scenario))).not.toEqual([]);
  });
});

it.each([
  [{ network: { update_rate: 41 } }, /at most one update a tick/],
  [{ network: { update_rate: 'on' } }, /not an update rate/],
  [{ cheaters: [{ cheat: 'false-update' }] }, /set network.update_rate/],
])('%j is refused', (scenario, message) => {
  expect(() => scenarioOf(scenario)).toThrow(message);
});
