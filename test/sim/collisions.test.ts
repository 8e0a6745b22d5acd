import { describe, expect, it } from 'vitest';
import { verifyProof } from '../../dist/index.js';
import { CLEAN } from '../../games/race/kernels/kernel.js';
import { KERNELS } from '../../games/race/kernels/registry.js';
import { RaceMover } from '../../games/race/mover.js';
import { METRE } from '../../games/race/physics/fixed.js';
import { PilotedFlight } from '../../games/race/physics/flight.js';
import { encodePacket } from '../../protocol/codec.js';
import { sealEnvelope } from '../../protocol/envelope.js';
import * as wire from '../../protocol/generated/wire.js';
import { openPacket } from '../../protocol/packet.js';
import { participantsOf, matchOf } from '../../sim/participants/participants.js';
import { bundled, convicted, run, scenarioOf, stage, withRole } from '../support/matches.js';
import { table } from '../support/table.js';

const SCRUM = { bounds: [50, 50, 50], collisions: true };
const BIG = { radius: [4, 6] };

it('forty ships bounce off each other over a lossy network, and nobody is convicted', async () => {
  const result = await run({
    peers: 40,
    duration: 6,
    physics: { bounds: [90, 90, 90], collisions: true },
    ships: { radius: 3 },
    network: { latency: '80 ms', jitter: '40 ms', loss: '5%', signatures: 'modelled' },
  });
  expect(result.metrics.contacts).toBeGreaterThan(200);
  expect(result.metrics).toMatchObject({ vote_agreement: 1, false_suspicions: 0 });
  expect(convicted(result)).toEqual([]);
});

describe('a proof that stands alone convicts', () => {
  it.each([
    [{ cheat: 'fake-bounce' }, /contact: it claims a push of \d.* m\/s/],
    [{ cheat: 'ghost' }, /contact: it claims a push of 0 m\/s and 0 m, but it touches/],
    [{ cheat: 'fake-bounce', factor: 1.01, every: 'once' }, /contact: .* it touches (one|\d)/],
  ])('%j', async (cheater, detail) => {
    const result = await run({
      peers: 6,
      duration: 6,
      physics: SCRUM,
      ships: BIG,
      cheaters: [cheater],
    });
    expect(convicted(result)).toEqual(withRole(result, 'cheater'));
    const { file } = verifyProof(JSON.parse(JSON.stringify(result.proofs[0])));
    expect(file).toMatchObject({ offence: 'bad-segment', detail: expect.stringMatching(detail) });
    expect(file.tick / 40).toBe(result.peers[file.peer].cheated_at_s);
  });
});

it('without the contact kernel, a fake bounce is believed, with a warning', async () => {
  const { metrics, warnings } = await run({
    peers: 4,
    duration: 4,
    physics: SCRUM,
    referees: { kernels: ['thrust', 'reach', 'replay'] },
    cheaters: [{ cheat: 'fake-bounce' }],
  });
  expect(metrics).toMatchObject({ cheaters: 1, detection_rate: 0 });
  expect(warnings).toEqual([expect.stringMatching(/leaves out contact/)]);
});

it('crashes in mid-epoch, with updates, leave every segment clean', async () => {
  const faults = [2.3, 3.6, 4.45, 5.8].map((start) => ({
    fault: 'crash',
    count: 3,
    start,
    duration: 0.3,
  }));
  const result = await run({
    peers: 8,
    duration: 8,
    physics: { ...SCRUM, contact_lag: 1 },
    ships: BIG,
    network: { update_rate: 10, latency: '10 ms', faults },
  });
  expect(result.metrics.contacts).toBeGreaterThan(0);
  expect(convicted(result)).toEqual([]);
});

it('a ship that meets more ships than it can cite flies through the rest, legally', async () => {
  const result = await stage({
    peers: 36,
    duration: 0.6,
    game: { epoch: 0.2 },
    physics: SCRUM,
    ships: { radius: 12.5 },
    network: { latency: '1 ms', signatures: 'modelled' },
  });
  expect(result.metrics.contacts).toBeGreaterThanOrEqual(32 * 30);
  expect(convicted(result)).toEqual([]);
});

describe('a segment', async () => {
  const { participants, match, pilot, sign } = await table({
    physics: SCRUM,
    ships: { radius: 12 },
  });
  /** Every peer's first three envelopes, with peer 0 flying `flight`. */
  function flown(flight = pilot(0)) {
    const envelopes = participants.roster.map(() => []);
    const movers = envelopes.map((own, peer) => {
      const held = (epoch) =>
        envelopes.flatMap((theirs) => (theirs !== own && theirs[epoch]) || []);
      const history = { next: 0, get: (epoch) => own[epoch] };
      return new RaceMover(match, peer, peer === 0 ? flight : pilot(peer), {
        own: history,
        citable: held,
      });
    });
    for (let epoch = 0; epoch < 3; epoch++)
      movers.forEach((mover, peer) =>
        envelopes[peer].push(sign(peer, { epoch, segment: mover.segment(epoch) })),
      );
    return envelopes;
  }
  const envelopes = flown();
  const honest = envelopes[0][2];
  const edited = (edit) => {
    const segment = wire.Segment.decode(honest.excerpt('segment').segment);
    return sign(0, { epoch: 2, segment: wire.Segment.encode({ ...segment, ...edit(segment) }) });
  };
  const failing = ({ segment }) =>
    Object.keys(KERNELS).filter(
      (name) => KERNELS[name].judge(segment.movement.batch).firstBad !== CLEAN,
    );

  it('cites the ships that it touched, and keeps every rule', () => {
    expect(honest.segment.cited.length).toBeGreaterThan(0);
    expect(failing(honest)).toEqual([]);
    expect(edited(() => ({})).malformedSegment).toBe(false);
  });

  it('fails if it keeps a bounce and drops the citation', () => {
    expect(failing(edited(() => ({ citations: [] })))).toEqual(['contact']);
  });

  it.each([
    [
      'a forged header',
      ({ citations: [one] }) => ({
        citations: [{ ...one, signature: one.signature.toReversed() }],
      }),
    ],
    ['one ship twice', ({ citations: [one] }) => ({ citations: [one, one] })],
    ['itself', () => ({ citations: [envelopes[0][0].header] })],
    ['another epoch', () => ({ citations: [envelopes[1][1].header] })],
  ])('is malformed if it cites %s', (_, edit) => expect(edited(edit).malformedSegment).toBe(true));

  it('is malformed if its header says that it ends elsewhere', () => {
    const { signer } = participants.roster[0].identity;
    const sealed = sealEnvelope(match, signer, honest, honest.excerpt('segment', 'refereeing'));
    const header = wire.Header.decode(sealed.header.payload);
    const payload = wire.Header.encode({ ...header, pose: header.pose.map((byte) => byte ^ 1) });
    const { envelope } = openPacket(
      match,
      encodePacket({ envelope: { ...sealed, header: { ...sealed.header, payload } } }),
    );
    expect(envelope.malformedSegment).toBe(true);
  });

  it('does not join its predecessor if it rewrites a push of the lead-in', () => {
    const rewritten = edited(({ pushes }) => ({ pushes: pushes.with(8, pushes[8] ^ 1) }));
    const joins = ({ segment }) => segment.continues(envelopes[0][1].segment);
    expect([joins(honest), joins(rewritten)]).toEqual([true, false]);
  });

  it('fails if it jumps 5 cm on the very tick of a real contact', () => {
    const own = pilot(0);
    let done = false;
    const advance = (from, tick, around) => {
      const ship = own.advance(from, tick, around);
      if (done || around.touched.length === 0) return ship;
      done = true;
      return { ...ship, px: ship.px - Math.sign(ship.px) * Math.round(0.05 * METRE) };
    };
    expect(failing(flown({ advance })[0][2])).toEqual(['thrust', 'reach', 'replay']);
  });
});

describe('the belt', async () => {
  const match = matchOf(
    await participantsOf(bundled('belt', { peers: 6, 'physics.collisions': false })),
  );

  it('circles its sun as fast as gravity says', () => {
    const at = (tick) => match.game.surroundings.sky.legAt(tick).slice(1);
    at(4001).forEach(({ px, py, vx, vy }, i) => {
      const radius = Math.hypot(px, py) / METRE;
      expect(radius).toBeCloseTo(Math.hypot(at(1)[i].px, at(1)[i].py) / METRE, 2);
      const speed = (40 * Math.hypot(vx, vy)) / 256 / METRE;
      expect(speed / Math.sqrt((25 * 60 ** 2) / radius)).toBeCloseTo(1, 2);
    });
  });

  it('is lapped by pilots, who hit far less for looking where they go', () => {
    const race = (see) => {
      let [targets, touches] = [0, 0];
      for (let peer = 0; peer < match.peers; peer++) {
        const pilot = new PilotedFlight(match.game.course(peer), match.members[peer].limits);
        const advance = (from, tick, around) => {
          touches += around.touched.length;
          return pilot.advance(from, tick, {
            ...around,
            neighbours: around.neighbours.filter(see),
          });
        };
        new RaceMover(
          match,
          peer,
          { advance },
          { own: { next: 0, get: () => undefined } },
        ).advanceTo(1200);
        targets += pilot.targetsReached;
      }
      return { targets, touches };
    };
    const [looking, blind] = [race(() => true), race(({ pull }) => pull > 0)];
    expect(looking.targets / match.peers).toBeGreaterThan(4);
    expect(looking.touches).toBeLessThan(blind.touches / 5);
  });
});

it.each([
  [{ cheaters: [{ cheat: 'ghost' }] }, /"ghost" needs something to fly through/],
  [
    { physics: { asteroids: [{ belt: [100, 200] }] } },
    /circles well 0, and physics.wells has no such/,
  ],
  [{ physics: { wells: [{}], asteroids: [{ belt: [40, 200] }] } }, /inside well 0/],
  [
    { physics: { wells: [{ gravity: 900 }, { position: [60, 0, 0], orbits: 0 }] } },
    /would take 1.9 s/,
  ],
  [{ physics: { wells: [{ orbits: 0 }] } }, /listed before it/],
  [{ physics: { asteroids: [{ count: 6000 }, { count: 6000 }] } }, /at most 10000/],
])('refuses %j', (scenario, message) => expect(() => scenarioOf(scenario)).toThrow(message));
