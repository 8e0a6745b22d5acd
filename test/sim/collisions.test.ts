import { describe, expect, it } from 'vitest';
import { verifyProof } from '../../dist/index.js';
import { displacedClaim } from '../../sim/adversaries/displace.js';
import { CLEAN } from '../../games/race/kernels/kernel.js';
import { KERNELS } from '../../games/race/kernels/registry.js';
import { RaceMover } from '../../games/race/mover.js';
import { METRE } from '../../games/race/physics/fixed.js';
import { PilotedFlight } from '../../games/race/physics/flight.js';
import { encodeBody } from '../../games/race/segment.js';
import * as wire from '../../protocol/generated/wire.js';
import { LIMITS } from '../../protocol/limits.js';
import { envelopeIn, intercept } from '../../sim/adversaries/intercept.js';
import { participantsOf, matchOf } from '../../sim/participants/participants.js';
import { bundled, convicted, run, scenarioOf, stage, withRole } from '../support/matches.js';
import { table } from '../support/table.js';

const SCRUM = { bounds: [50, 50, 50], collisions: true };
const BIG = { radius: [4, 6] };
/** Without `replay`, a segment holds its samples and declares its pushes. */
const SAMPLED = ['thrust', 'reach', 'contact'];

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
  async function convictionOf(cheater, referees) {
    const scenario = { peers: 6, duration: 6, physics: SCRUM, ships: BIG };
    const result = await run({ ...scenario, referees, cheaters: [cheater] });
    expect(convicted(result)).toEqual(withRole(result, 'cheater'));
    const { file } = verifyProof(JSON.parse(JSON.stringify(result.proofs[0])));
    expect(file.offence).toBe('bad-segment');
    return { ...file, cheatedTick: Math.round(40 * result.peers[file.peer].cheated_at_s) };
  }

  describe.each([
    [{ cheat: 'fake-bounce' }, /claims a push of \d.* m\/s.*found by contact/],
    [{ cheat: 'ghost' }, /claims a push of 0 m\/s and 0 m, but it touches/],
    [
      { cheat: 'fake-bounce', factor: 1.01, every: 'once' },
      /it touches (one|\d).*found by contact/,
    ],
  ])('%j', (cheater, complaint) => {
    it('from its samples, at the very tick', async () => {
      const { tick, detail, cheatedTick } = await convictionOf(cheater, { kernels: SAMPLED });
      expect([tick, detail]).toEqual([cheatedTick, expect.stringMatching(complaint)]);
    });

    it('from its controls, at the next checkpoint', async () => {
      const { tick, detail, cheatedTick } = await convictionOf(cheater);
      expect(tick).toBe(10 * Math.ceil(cheatedTick / 10));
      expect(detail).toMatch(/from where the signed controls take it/);
    });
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
  const scenario = {
    peers: 36,
    duration: 0.6,
    game: { epoch: 0.2 },
    physics: SCRUM,
    ships: { radius: 12.5 },
    network: { latency: '1 ms', signatures: 'modelled' },
  };
  const segments = [];
  const keeping = (machine, _, __, match) =>
    intercept(machine, {
      rewrite(effect) {
        const segment = effect.type === 'publish' && envelopeIn({ match }, effect)?.segment;
        if (segment) segments.push(segment);
        return [effect];
      },
    });
  expect(convicted(await stage(scenario, keeping))).toEqual([]);
  const starts = segments.map(({ envelope }) => envelope).filter(({ epoch }) => epoch === 0);
  const overfull = segments.filter(({ envelope, cited, movement }) => {
    const known = [envelope, ...cited].map(({ author }) => author);
    const rest = starts.filter(({ author }) => !known.includes(author)).map(({ fields }) => fields);
    return cited.length === LIMITS.citations && movement.passesThrough(rest);
  });
  expect(overfull.length).toBeGreaterThan(0);
});

/** Four large ships in a small box, flown for three epochs with no network. */
async function scrum(kernels) {
  const { match, pilot, sign } = await table({
    physics: SCRUM,
    ships: { radius: 12 },
    referees: { kernels },
  });
  /** Every peer's envelopes, with peer 0 flying `flight`. */
  function flown(flight = pilot(0)) {
    const envelopes = match.everyone.map(() => []);
    const movers = envelopes.map((own, peer) => {
      const citable = (epoch) =>
        envelopes.flatMap((theirs) => (theirs !== own && theirs[epoch]) || []);
      return new RaceMover(match, peer, peer === 0 ? flight : pilot(peer), { citable });
    });
    for (let epoch = 0; epoch < 3; epoch++) {
      movers.forEach((mover, peer) => {
        const { body, claim, cited } = mover.close(epoch);
        const [previous, citations] = [
          envelopes[peer].at(-1)?.hash,
          cited.map((one) => one.header),
        ];
        const segment = wire.Segment.encode({ previous, body, citations });
        envelopes[peer].push(sign(peer, { epoch, segment, claim }));
      });
    }
    return envelopes;
  }
  const envelopes = flown();
  const honest = envelopes[0][2];
  const { pose, score, scoreTick } = honest.fields;
  const edited = (edit, claim = { pose, score, scoreTick }) => {
    const { fields } = honest.segment;
    return sign(0, {
      epoch: 2,
      segment: wire.Segment.encode({ ...fields, ...edit(fields) }),
      claim,
    });
  };
  /** Peer 0's last envelope, had it jumped 5 cm on the very tick of its first contact. */
  function jumping() {
    const own = pilot(0);
    let jumpTick;
    const advance = (from, tick, around) => {
      const ship = own.advance(from, tick, around);
      if (jumpTick || around.touched.length === 0) return ship;
      jumpTick = tick;
      return { ...ship, px: ship.px - Math.sign(ship.px) * Math.round(0.05 * METRE) };
    };
    return { envelope: flown({ advance })[0][2], jumpTick };
  }
  return { match, envelopes, honest, edited, jumping };
}

const badTickIn = ({ segment }) => segment.movement.judge().firstBadTick;

describe.each([
  ['stepped', undefined],
  ['sampled', SAMPLED],
])('a %s segment', async (kind, kernels) => {
  const { envelopes, honest, edited, jumping } = await scrum(kernels);

  it('cites the ships that it touched, and keeps every rule', () => {
    expect(honest.segment.movement.ruleset).toMatch(kind);
    expect(honest.segment.cited.length).toBeGreaterThan(0);
    expect([badTickIn(honest), badTickIn(edited(() => ({})))]).toEqual([0, 0]);
  });

  it('fails if it keeps a bounce and drops the citation', () => {
    expect(badTickIn(edited(() => ({ citations: [] })))).toBeGreaterThan(0);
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

  it('fails at its last tick if its header says that it ends elsewhere', () => {
    expect(badTickIn(edited(() => ({}), displacedClaim(honest.fields, 1)))).toBe(120);
  });

  it('fails if it jumps 5 cm on the very tick of a real contact', () => {
    const { envelope, jumpTick } = jumping();
    expect(badTickIn(envelope)).toBe(kernels ? jumpTick : 10 * Math.ceil(jumpTick / 10));
  });
});

describe('among declared pushes', async () => {
  const { match, envelopes, honest, edited, jumping } = await scrum(SAMPLED);
  const failing = ({ segment }) =>
    SAMPLED.filter((name) => KERNELS[name].judge(segment.movement.batch).firstBad !== CLEAN);

  it('a dropped citation is for `contact` to find, and a jump for the others', () => {
    expect(failing(edited(() => ({ citations: [] })))).toEqual(['contact']);
    expect(failing(jumping().envelope)).toEqual(['thrust', 'reach']);
  });

  it('a segment does not join its predecessor if it rewrites a push of the lead-in', () => {
    const { samples, body } = honest.segment.movement;
    const { push } = samples[2];
    const changed = samples.with(2, { ...samples[2], push: { ...push, px: push.px ^ 1 } });
    const joins = (ships) =>
      edited(() => ({
        body: encodeBody(match.game.layoutOf(0, 2), ships, body.scoreBefore),
      })).segment.continues(envelopes[0][1].segment);
    expect([joins(samples), joins(changed)]).toEqual([true, false]);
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
        const pilot = new PilotedFlight(match.game.course(peer), match.game.limitsOf(peer));
        const advance = (from, tick, around) => {
          touches += around.touched.length;
          return pilot.advance(from, tick, {
            ...around,
            neighbours: around.neighbours.filter(see),
          });
        };
        new RaceMover(match, peer, { advance }).advanceTo(1200);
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
