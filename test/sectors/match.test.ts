import { describe, expect, it } from 'vitest';
import { verifyProof } from '../../index.js';
import { encodePacket } from '../../protocol/codec.js';
import { sealEnvelope } from '../../protocol/envelope.js';
import { LIMITS } from '../../protocol/limits.js';
import { openPacket } from '../../protocol/packet.js';
import { envelopeIn, intercept, later } from '../../sim/adversaries/intercept.js';
import { convicted, indicesOf, run, scenarioOf, stage, withRole } from '../support/matches.js';
import { ownSegment, tampering } from '../support/tampering.js';

const APART = { game: { course: 'scattered' }, physics: { bounds: [4000, 4000, 4000] } };

const sectored = ({ network = {}, referees = {}, ...rest } = {}) => ({
  peers: 24,
  duration: 5,
  ...rest,
  network: { sectors: 'on', signatures: 'modelled', ...network },
  referees: { keepers: 4, seats: 3, podium: 0, ...referees },
});

const audienceOf = (effect) => [effect.to].flat();
/** Another header for the same epoch, which convicts its author whatever the votes say. */
function twinOf(effect, { peer, match, roster }) {
  const own = envelopeIn({ match }, effect);
  const sections = { ...own.excerpt('segment'), refereeing: new Uint8Array(0) };
  const envelope = sealEnvelope(match, roster[peer].identity.signer, own, sections);
  return { ...effect, bytes: encodePacket({ envelope }) };
}

it('only keepers, seats and ships nearby are sent a segment', async () => {
  const { notes, match, metrics } = await stage(
    sectored({ ...APART, peers: 40, network: { sector_size: 800 }, referees: { hidden_seats: 0 } }),
  );
  const { sectors, election } = match;
  const witnessed = notes.filter(
    ({ what, node, mover, epoch }) =>
      what === 'holds' &&
      !sectors.keepersOf(mover).includes(node) &&
      !election.holdsPublicSeat(node, mover, epoch),
  );
  expect(witnessed.length).toBeGreaterThan(100);
  for (const { node, mover } of witnessed) {
    const [a, b] = [match.game.spawn(node), match.game.spawn(mover)];
    const apart = Math.max(...['px', 'py', 'pz'].map((axis) => Math.abs(a[axis] - b[axis])));
    expect(apart).toBeLessThan(2 * sectors.size);
  }
  expect(metrics).toMatchObject({ timely_share: 1, audited_share: 1, dropped_messages: 0 });
  expect(notes.filter(({ what }) => what === 'suspected')).toEqual([]);
});

it('ships that cross borders go on hearing those in sight, despite loss', async () => {
  const { metrics, counts } = await run(
    sectored({
      peers: 16,
      duration: 20,
      game: { course: 'scattered', tick_rate: 10 },
      physics: { bounds: [150, 150, 150] },
      network: { sector_size: 64, witnesses: 16, loss: 0.03 },
      referees: { sample_rate: 0.1 },
    }),
  );
  expect(counts.timely_share[1]).toBeGreaterThan(2000);
  expect(metrics.timely_share).toBeGreaterThan(0.98);
});

it('in a crowd, the share of ticks held says that most ships go unheard', async () => {
  const { metrics } = await run(
    sectored({ peers: 60, duration: 1, network: { witnesses: 2 }, referees: { hidden_seats: 0 } }),
  );
  // Of 59 others: 2 witnesses, 4 keepers and 3 seats, less their overlap.
  expect(metrics.timely_share).toBeGreaterThan(7 / 59);
  expect(metrics.timely_share).toBeLessThan(12 / 59);
});

it("a peer's load does not grow with the match, and a server's does", async () => {
  const at = async (peers, side) => {
    const { metrics, baselines } = await run(
      sectored({
        peers,
        duration: 2,
        game: { course: 'scattered', tick_rate: 20 },
        physics: { bounds: [side, side, side] },
        referees: { sample_rate: 0.5 },
        baselines: ['central', 'authoritative'],
      }),
    );
    return [metrics, baselines.central.metrics, baselines.authoritative.metrics];
  };
  const [small, large] = [await at(40, 2000), await at(320, 4000)];
  const growth = (node, metric) => large[node][metric] / small[node][metric];
  expect(growth(0, 'bytes_per_peer_per_s')).toBeLessThan(1.5);
  expect(growth(0, 'busiest_node_signatures_per_s')).toBeLessThan(2);
  expect(growth(0, 'lobby_bytes_per_peer')).toBeGreaterThan(7);
  expect(growth(1, 'busiest_node_signatures_per_s')).toBe(8);
  for (const server of [1, 2]) {
    expect(growth(server, 'busiest_node_samples_per_s')).toBe(8);
    expect(growth(server, 'bytes_per_peer_per_s')).toBeLessThan(2);
    expect(large[server].timely_share).toBeGreaterThan(0.95);
  }
});

it("a server's outage delays ticks until it is back, and no longer", async () => {
  const { baselines } = await run(
    sectored({
      peers: 12,
      duration: 12,
      game: { tick_rate: 10 },
      network: { witnesses: 2 },
      referees: { sample_rate: 0 },
      baselines: ['central', 'authoritative'],
      server: { crash: { start: 2, duration: 4 } },
    }),
  );
  for (const { metrics } of Object.values(baselines)) {
    expect(metrics.update_delay_p95_s).toBeGreaterThan(3);
    expect(metrics.update_delay_p95_s).toBeLessThan(7);
  }
});

it('detection matches the closed form', async () => {
  const { metrics } = await run(
    sectored({
      peers: 20,
      duration: 25,
      game: { tick_rate: 20, epoch: 0.2 },
      cheaters: [{ count: 6, cheat: 'drift', start: 0, lie: 'acquit' }],
      corrupt_referees: [{ count: 8, lie: 'acquit' }],
      network: { latency: '10 ms', witnesses: 2 },
      referees: { sample_rate: 0.8, penalty: 'none', keepers: 2, seats: 2 },
    }),
  );
  const {
    batch_detection_rate: seen,
    predicted_batch_detection_rate: p,
    cheating_batches,
  } = metrics;
  expect(cheating_batches).toBe(750);
  expect(Math.abs(seen - p)).toBeLessThan(3 * Math.sqrt((p * (1 - p)) / cheating_batches));
});

it('looking back reopens no other audit, and so suspects and fetches nothing more', async () => {
  const { notes, metrics } = await stage(
    sectored({
      duration: 14,
      game: { tick_rate: 10 },
      cheaters: [{ count: 4, cheat: 'drift', start: 0 }],
      referees: { penalty: 'none', sample_rate: 0.1, seats: 6, keepers: 8 },
    }),
  );
  const stale = ({ what, epoch, atMs }) => what === 'holds' && atMs > 1000 * (epoch + 3);
  expect(metrics.detection_p95_s).toBeGreaterThan(LIMITS.unchained + 2);
  expect(notes.filter((note) => stale(note) || note.what === 'suspected')).toEqual([]);
});

describe('no escape', () => {
  const once = { cheat: 'teleport', start: 1.5, every: 'once' };
  const unaudited = { sample_rate: 0 };

  it.each([
    ['false-sector', 'equivocation', {}],
    ['equivocate', 'equivocation', {}],
    ['false-update', 'false-update', { update_rate: 5 }],
  ])('%s is convicted with no audit, by a proof that verifies', async (cheat, offence, network) => {
    const result = await run(
      sectored({
        cheaters: [{ cheat }],
        network: { signatures: 'real', ...network },
        referees: unaudited,
      }),
    );
    expect(result.metrics).toMatchObject({ detection_rate: 1, false_convictions: 0 });
    expect(result.proofs.map((proof) => verifyProof(proof).file.offence)).toEqual([offence]);
  });

  it('for a mover that waits to see the tickets', async () => {
    const scenario = sectored({ ...APART, cheaters: [once], referees: unaudited });
    const waiting = tampering((effect, self) =>
      ownSegment(effect, self) ? [later(self.nowMs + 1100, () => [effect])] : [effect],
    );
    expect(convicted(await stage(scenario))).toEqual([]);
    expect((await stage(scenario, waiting)).metrics.detection_rate).toBe(1);
  });

  it('for one that shows its segments only to the ships nearby', async () => {
    const hiding = tampering((effect, self) => {
      const envelope = ownSegment(effect, self);
      if (!envelope) return [effect];
      const { sectors, election } = self.match;
      const judges = [
        ...sectors.keepersOf(self.peer),
        ...election.publicSeats(self.peer, envelope.epoch),
      ];
      const to = audienceOf(effect).filter((peer) => !judges.includes(peer));
      return [{ type: 'publish', bytes: effect.bytes, to }];
    });
    const scenario = sectored({ cheaters: [once], referees: unaudited });
    expect((await stage(scenario, hiding)).metrics.detection_rate).toBe(1);
  });

  it('for one that will not answer a hidden seat, however friendly its committee', async () => {
    const deaf = tampering((effect) => (effect.type === 'send' ? [] : [effect]));
    const { metrics, notes, match, peers } = await stage(
      sectored({
        ...APART,
        duration: 10,
        cheaters: [{ cheat: 'drift', start: 0, when: 'friendly-committee' }],
        corrupt_referees: [{ count: 14, lie: 'acquit' }],
        referees: { seats: 1, hidden_seats: 8, keepers: 6 },
      }),
      deaf,
    );
    const [mover] = withRole({ peers }, 'cheater');
    const alarms = notes.filter((note) => note.what === 'voted' && note.vote.firstBadTick > 0);
    const outsiders = alarms.filter(({ node }) => !match.sectors.keepersOf(mover).includes(node));
    expect(outsiders.length).toBeGreaterThan(0);
    expect(metrics).toMatchObject({ detection_rate: 1, false_convictions: 0 });
  });

  // Late in an epoch, the votes that a keeper asks for come after it has cleared its old audits.
  it.each([0, 600])(
    'for a committee that lied as one, long before a conviction %i ms into an epoch',
    async (ms) => {
      // A lone seat's lie is unanimous, so nobody disputes it, and only the twin convicts the mover.
      const result = await stage(
        sectored({
          duration: 14,
          game: { tick_rate: 10 },
          cheaters: [{ cheat: 'drift', start: 0, stop: 2 }],
          corrupt_referees: [{ count: 21, lie: 'lazy', stop: 6 }],
          referees: { seats: 1, hidden_seats: 0 },
        }),
        tampering((effect, self) =>
          ownSegment(effect, self)?.epoch === 13
            ? [effect, later(self.nowMs + ms, () => [twinOf(effect, self)])]
            : [effect],
        ),
      );
      const [mover] = withRole(result, 'cheater');
      const seats = [0, 1].flatMap((epoch) => result.match.election.publicSeats(mover, epoch));
      for (const peer of [mover, ...seats])
        expect(result.peers[peer].convicted_at_s).toBeGreaterThan(14);
    },
  );
});

it('no hidden seat asks for a segment before its ticket is out', async () => {
  const asked = [];
  const { match } = await stage(sectored({ ...APART, duration: 3 }), (machine, peer, _, match) =>
    intercept(machine, {
      rewrite(effect, nowMs) {
        const packet = effect.type === 'send' && openPacket(match, effect.bytes);
        for (const { epoch } of packet?.fetch?.envelopes ?? []) asked.push({ epoch, nowMs });
        return [effect];
      },
    }),
  );
  expect(asked.length).toBeGreaterThan(50);
  expect(asked.filter(({ epoch, nowMs }) => nowMs < match.schedule.endMs(epoch + 1))).toEqual([]);
});

it('proofs get past neighbours that will not relay them, and to peers that were cut off', async () => {
  const { metrics, peers } = await run(
    sectored({
      peers: 40,
      duration: 8,
      game: { tick_rate: 10 },
      cheaters: [{ count: 2, cheat: 'teleport', start: 0.5 }],
      corrupt_referees: [{ count: 24, lie: 'acquit' }],
      network: { faults: ['partition', 'crash'].map((fault) => ({ fault, count: 2, start: 2 })) },
      referees: { keepers: 8 },
    }),
  );
  expect(metrics).toMatchObject({ detection_rate: 1, verdict_agreement: 1, false_convictions: 0 });
  expect(
    indicesOf(peers, ({ role, standing }) => role === 'honest' && standing !== 'clear'),
  ).toEqual([]);
});

it('a seed gives the same digest on every backend, and ships still collide', async () => {
  const on = (backend) =>
    run(
      sectored({
        peers: 12,
        physics: { bounds: [50, 50, 50], collisions: true },
        ships: { radius: 5 },
        network: { jitter: '30 ms', loss: 0.05 },
        referees: { backend },
      }),
    );
  const [js, simd] = [await on('js'), await on('simd')];
  expect(js.digest).toBe(simd.digest);
  expect(js.metrics.contacts).toBeGreaterThan(0);
  expect(convicted(js)).toEqual([]);
});

it('auto turns sectors on past 256 peers', () => {
  expect(scenarioOf({ peers: 256 }).network.witnesses).toBeUndefined();
  expect(scenarioOf({ peers: 257 }).network).toMatchObject({ sector_size: 250, witnesses: 8 });
});

it.each([
  [{ peers: 300, network: { sectors: 'off' } }, /at most 256 peers can all hear each other/],
  [{ peers: 300, referees: { tally: 'majority' } }, /use proof, or at most 256 peers/],
  [sectored({ baselines: ['trusted-referee'] }), /use central, or network.sectors: off/],
  [sectored({ network: { witnesses: 5 } }), /use 4 or 6/],
  [sectored({ referees: { keepers: 24 } }), /at most 23/],
  [{ cheaters: [{ cheat: 'false-sector' }] }, /needs network.sectors: on/],
])('refuses %j', (scenario, message) => {
  expect(() => scenarioOf(scenario)).toThrow(message);
});
