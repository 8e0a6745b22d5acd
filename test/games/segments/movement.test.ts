// What a segment of the race says, and what judging it gives, without the protocol around it.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { openJs } from '../../../backends/js/js.js';
import { judgeRace } from '../../../games/race/judge.js';
import { writePose } from '../../../games/race/claim.js';
import { displacedClaim } from '../../../sim/adversaries/displace.js';
import { emptyFinding, mix } from '../../../games/race/kernels/kernel.js';
import { RaceMover } from '../../../games/race/mover.js';
import { FINE_METRE, METRE } from '../../../games/race/physics/fixed.js';
import { maskOf } from '../../../games/race/samples.js';
import { SampledMovement } from '../../../games/race/sampled-movement.js';
import { encodeBody } from '../../../games/race/segment.js';
import { SteppedMovement } from '../../../games/race/stepped-movement.js';
import { FlightLog } from '../../../sim/score/flight-log.js';
import { BELT, builtIn, fly, flyEpoch, headerOf, pilotIn, raceOf } from './rig.js';

/** A plug-in that reads the height 20 ticks back, and throws where the ship is 500 m above that. */
function climb(firstEpoch = 0) {
  const named = { name: 'climb', version: 1, hash: Uint8Array.of(1) };
  const kernel = {
    ...named,
    fields: ['pz', 'yawSpin'],
    words: () => new Int32Array(),
    history: () => 20,
    judge({ planes: { pz, yawSpin }, lead, length }) {
      const finding = emptyFinding();
      for (let i = Math.max(lead, 20); i < length; i++) {
        if (pz[i] - pz[i - 20] > 500 * METRE) throw new Error('too high');
        finding.checksum = mix(finding.checksum, pz[i - 20] ^ yawSpin[i], i);
      }
      return finding;
    },
    explain: () => 'it climbs',
  };
  const id = { ...named, options: '', firstEpoch, fields: maskOf(kernel.fields), history: 20 };
  return { id, plugIns: [{ ...named, kernel: () => kernel }] };
}

const [thrust, reach, replay, contact] = ['thrust', 'reach', 'replay', 'contact'].map((name) =>
  builtIn(name as never),
);
const { id: climbing, plugIns } = climb();
const SWITCHING = [thrust, builtIn('replay', 0, 3), builtIn('replay', 9, 40)];

const MATCHES = Object.entries({
  stepped: {},
  'stepped, at 240 ticks a second, ending in mid-epoch': { tickRate: 240, ticks: 1207 },
  'stepped, a tick to an epoch': { tickRate: 10, epochTicks: 1, ticks: 60 },
  'stepped, with a plug-in': { kernels: [replay, climbing], plugIns },
  'stepped, in a belt': { surroundings: BELT },
  'sampled for thrust': { kernels: [thrust] },
  'sampled for a plug-in': { kernels: [climbing], plugIns },
  'sampled in a belt': { surroundings: BELT, kernels: [thrust, reach, contact] },
  'switching kinds': { kernels: SWITCHING },
  'switching kinds in short epochs': { kernels: SWITCHING, epochTicks: 3, ticks: 200 },
  'a plug-in that comes in short epochs': {
    kernels: [replay, climb(30).id],
    plugIns,
    epochTicks: 2,
    ticks: 99,
  },
  'switching kinds in a belt': {
    surroundings: BELT,
    epochTicks: 7,
    kernels: [thrust, replay, builtIn('contact', 5, 19)],
  },
}).map(([name, options]) => [name, raceOf({ ticks: 480, ...options })] as const);

/** The pilot, with `edit` applied to its sample at `tick`. */
function cheatAt(match, tick, edit) {
  const pilot = pilotIn(match);
  const advance = (from, at, around) => {
    const ship = pilot.advance(from, at, around);
    return at === tick ? { ...ship, ...edit(ship) } : ship;
  };
  return fly(match, { advance });
}

function charge(flown) {
  const bad = flown.map(({ movement }) => movement).find((one) => one.judge().firstBadTick > 0);
  const tick = bad?.judge().firstBadTick;
  return bad && { tick, ...bad.explain(tick) };
}

describe.each(MATCHES)('an honest flight, %s,', (_, match) => {
  const log = new FlightLog(match.game.course(0));
  const flown = fly(match, log.around(pilotIn(match)));

  it('is clean, joins up, and has the states that its updates held', async () => {
    const judge = judgeRace(openJs());
    for (const [epoch, { movement, states }] of flown.entries()) {
      expect(movement.judge().firstBadTick).toBe(0);
      expect(await judge([movement])).toEqual([movement.judge()]);
      expect(movement.continues(flown[epoch - 1]?.movement)).toBe(true);
      if (epoch > 0) expect(movement.continues(flown[epoch - 2]?.movement)).toBe(false);
      expect(states.map((_, i) => movement.stateAt(movement.firstTick + i))).toEqual(states);
    }
  });

  it('claims the targets that its log has', () => {
    expect(flown.at(-1).header).toMatchObject({
      score: log.targetsReached,
      scoreTick: log.arrivals.at(-1) ?? 0,
    });
  });

  it('is the same after restarts that lose what was not signed', () => {
    const pilot = pilotIn(match);
    const again = new FlightLog(match.game.course(0));
    flown.forEach(({ body, header }, epoch) => {
      const last = flown[epoch - 1] && ({ movement: flown[epoch - 1].movement } as never);
      const start = () => new RaceMover(match, 0, again.around(pilot), { last });
      start().advanceTo(flown[epoch].movement.lastTick);
      expect(flyEpoch(match, start(), epoch)).toMatchObject({ body, header });
    });
    expect([again.arrivals, pilot.targetsReached]).toEqual([log.arrivals, log.targetsReached]);
  });

  it('with any bits changed, is malformed or gets one verdict, and never throws', () => {
    const flips = fc.array(fc.nat(), { minLength: 1, maxLength: 4 });
    const flipped = (bytes, at) =>
      bytes.map((byte, i) =>
        at.reduce((all, bit) => all ^ (i === (bit >> 3) % bytes.length ? 1 << (bit & 7) : 0), byte),
      );
    let judged = 0;
    fc.assert(
      fc.property(fc.nat(flown.length - 1), flips, fc.array(fc.nat()), (epoch, inBody, inPose) => {
        const { header, body } = flown[epoch];
        const claim = { ...header, pose: flipped(header.pose, inPose) };
        const [one, other] = [0, 1].map(() => match.game.decode(claim, flipped(body, inBody), []));
        if (!one) return;
        judged++;
        const vote = one.judge();
        expect(other.judge()).toEqual(vote);
        if (vote.firstBadTick > 0) expect(one.explain(vote.firstBadTick).claim).toMatch(/^\w+ \w/);
        expect(match.game.isState(one.stateAt(one.lastTick))).toBe(true);
        one.continues(flown[epoch - 1]?.movement);
        one.passesThrough([headerOf(1, Math.max(0, epoch - 2), claim)]);
      }),
      { numRuns: 200 },
    );
    expect(judged).toBeGreaterThan(10);
  });
});

describe('a stepped segment', () => {
  const match = raceOf({ ticks: 520 });
  const honest = fly(match);

  it.each([
    [
      493,
      ({ px }) => ({ px: px + 20 * METRE }),
      500,
      /^it is 20.0 m from where the signed controls take it$/,
    ],
    [511, ({ py }) => ({ py: py - METRE / 4 }), 520, /^it is 0.25 m from/],
    [
      41,
      ({ px }) => ({ px: px + 1 }),
      50,
      /has left the rules, and 0.75 s later is 0.000015 m from/,
    ],
    [80, ({ vz }) => ({ vz: vz + 1 }), 80, /controls take it, but [\d.]+ m\/s off in velocity/],
    [43, ({ controls }) => ({ controls: controls | 63 }), 43, /a throttle past full/],
    [44, ({ controls }) => ({ controls: controls | (1 << 31) }), 44, /a throttle past full/],
  ])('that cheats at tick %d is bad within a quarter of a second', (at, edit, tick, claim) => {
    expect(charge(cheatAt(match, at, edit))).toEqual({
      tick,
      claim: expect.stringMatching(claim),
    });
  });

  it('gains nothing by a hop to a target and back between two checkpoints', () => {
    const pilot = pilotIn(match);
    const [px, py, pz] = match.game.course(0)[0];
    let ship = match.game.spawn(0);
    const advance = (_, tick) => {
      ship = pilot.advance(ship, tick);
      return tick === 3 ? { ...ship, px, py, pz } : ship;
    };
    const [first] = fly(match, { advance });
    expect(first.body).toEqual(honest[0].body);
    expect(charge([first])).toEqual({
      tick: 40,
      claim: 'it claims a score of 1, and the signed controls give 0',
    });
  });

  it('must bear out each part of its claim', () => {
    const { header, body } = honest.find((one) => one.header.score > 0);
    const judged = (claim) => match.game.decode({ ...header, ...claim }, body, [])?.judge();
    const lastTick = match.schedule.endTick(header.epoch);
    for (const claim of [
      displacedClaim(header, 1),
      { score: 0 },
      { scoreTick: header.scoreTick - 1 },
    ])
      expect(judged(claim).firstBadTick).toBe(lastTick);
    for (const score of [0.5, -1, NaN, Infinity, 2 ** 32 + 1])
      expect(judged({ score })).toBeUndefined();
    expect(judged({ scoreTick: lastTick + 1 })).toBeUndefined();
    expect(judged({ pose: header.pose.subarray(1) })).toBeUndefined();
  });

  it('does not join its chain with a score that it starts from falsely', () => {
    const { header, movement } = honest[1];
    const score = { score: 7, scoreTick: 7 };
    const body = encodeBody(match.game.layoutOf(0, 1), movement.samples, score);
    const padded = match.game.decode({ ...header, ...score }, body, []);
    expect([padded.judge().firstBadTick, padded.continues(honest[0].movement)]).toEqual([0, false]);
  });

  it('has a checksum of its own', () => {
    expect(new Set(honest.map(({ movement }) => movement.judge().checksum)).size).toBe(13);
  });
});

describe('a sampled segment', () => {
  const match = raceOf({ kernels: [thrust], ticks: 400 });

  it('names the very tick', () => {
    expect(charge(cheatAt(match, 93, ({ px }) => ({ px: px + METRE })))).toMatchObject({
      tick: 93,
    });
  });

  it('is malformed with a score that its positions do not give', () => {
    const { header, body } = fly(match).at(-1);
    expect(match.game.decode({ ...header, score: header.score + 1 }, body, [])).toBeUndefined();
  });

  it('is bad where a plug-in throws', () => {
    const ruled = raceOf({ kernels: [climbing], plugIns, ticks: 120 });
    expect(charge(cheatAt(ruled, 50, ({ pz }) => ({ pz: pz + 600 * METRE })))).toEqual({
      tick: 50,
      claim: 'the plug-in fails on this sample',
      rule: 'climb',
    });
  });
});

describe('where the kind changes', () => {
  const match = raceOf({ kernels: SWITCHING, ticks: 480 });
  const honest = fly(match);

  it('each epoch has the kind that its kernels need', () => {
    expect(honest[3].movement).toBeInstanceOf(SteppedMovement);
    expect(honest[4].movement).toBeInstanceOf(SampledMovement);
    expect(honest.map(({ movement }) => movement.baseTick - movement.firstTick)).toEqual([
      -1, -1, -1, -1, -32, -32, -32, -32, -32, -32, -1, -1,
    ]);
  });

  it('a history that is not what the controls before gave does not join', () => {
    const { header, movement } = honest[4];
    const samples = movement.samples.map((ship, i) =>
      i === 5 ? { ...ship, py: ship.py + 1 } : ship,
    );
    const body = encodeBody(match.game.layoutOf(0, 4), samples, movement.body.scoreBefore);
    expect(match.game.decode(header, body, []).continues(honest[3].movement)).toBe(false);
  });

  it('a replay cannot start from a velocity that the positions before it belie', () => {
    const flown = cheatAt(match, 360, ({ vx }) => ({ vx: vx + FINE_METRE }));
    expect(charge(flown)).toMatchObject({ tick: 361, rule: 'thrust' });
  });
});

describe('a cited header', () => {
  const surroundings = { ...BELT, wells: [], fields: [] };
  const match = raceOf({ surroundings, ticks: 120, peers: 3 });
  const [, , alone] = fly(match);
  const { px, py, pz } = alone.movement.flown[20];
  const inTheWay = { px, py, pz, vx: 0, vy: 0, vz: 0 };
  const showing = (...poses) => {
    const others = poses.map((pose, i) => {
      const fields = headerOf(1 + i, 0, { pose });
      return { author: fields.author, epoch: 0, fields };
    });
    const citable = (epoch) => (epoch === 0 ? others : []) as never;
    return fly(match, pilotIn(match), { citable })[2];
  };

  it('is met, and its segment is bad without it', () => {
    const { movement, header, body, cited } = showing(writePose(inTheWay));
    expect([cited.length, movement.judge().firstBadTick]).toEqual([1, 0]);
    expect(match.game.decode(header, body, []).judge().firstBadTick).toBeGreaterThan(0);
    expect(alone.movement.passesThrough(cited)).toBe(true);
  });

  it('never convicts the mover that met it, nor outdoes its engine, whatever it holds', () => {
    const off = (around) =>
      fc.oneof(
        fc.integer(),
        fc.integer({ min: -4e5, max: 4e5 }).map((by) => around + by),
      );
    const speed = fc.oneof(fc.integer(), fc.integer({ min: -2e5, max: 2e5 }), fc.constant(0));
    const pose = fc.oneof(
      { weight: 1, arbitrary: fc.uint8Array({ maxLength: 30 }) },
      {
        weight: 3,
        arbitrary: fc
          .record({ px: off(px), py: off(py), pz: off(pz), vx: speed, vy: speed, vz: speed })
          .map(writePose),
      },
      {
        weight: 3,
        arbitrary: fc.record({ vx: speed, vy: speed }).map(({ vx, vy }) =>
          writePose({
            ...inTheWay,
            vx,
            vy,
            px: (px - 60 * (vx >> 8)) | 0,
            py: (py - 60 * (vy >> 8)) | 0,
          }),
        ),
      },
    );
    const { engine } = match.game.limitsOf(0);
    let [met, hardest] = [0, 0];
    fc.assert(
      fc.property(pose, pose, (one, other) => {
        const { movement, cited } = showing(one, other);
        met += cited.length;
        expect(movement.judge().firstBadTick).toBe(0);
        for (const { push } of movement.flown) {
          expect(Math.hypot(push.px, push.py, push.pz)).toBe(0);
          hardest = Math.max(hardest, Math.hypot(push.vx, push.vy, push.vz) / engine);
        }
      }),
      { numRuns: 200 },
    );
    expect(met).toBeGreaterThan(30);
    expect(hardest).toBeGreaterThan(0.99);
    expect(hardest).toBeLessThanOrEqual(1);
  });

  it('makes a segment malformed if no ship could have its pose', () => {
    for (const change of [{ px: 2 ** 30 + 1 }, { vy: -17 * FINE_METRE }]) {
      const cited = headerOf(1, 0, { pose: writePose({ ...inTheWay, ...change }) });
      expect(match.game.decode(alone.header, alone.body, [cited])).toBeUndefined();
    }
  });

  it('is found to be far away without a replay', () => {
    const movement = match.game.decode(alone.header, alone.body, []);
    Object.defineProperty(movement, 'flown', { get: () => expect.fail('it was replayed') });
    const far = headerOf(1, 0, { pose: writePose({ ...inTheWay, px: px + 80 * METRE }) });
    expect(movement.passesThrough([far])).toBe(false);
  });
});
