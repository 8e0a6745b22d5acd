// What every backend must do. It imports nothing from Node or the runner, so that a page can run it.
import fc from 'fast-check';
import { PIECE_SAMPLES } from '../../backends/chunk.js';
import { claimedTruly, flyShip } from '../../backends/honest-flights.js';
import { failClosed } from '../../games/race/kernels/fail-closed.js';
import { batchOf, CLEAN, sampleAt } from '../../games/race/kernels/kernel.js';
import { KERNELS } from '../../games/race/kernels/registry.js';
import { MALFORMED, packSegments, verdictOn } from '../../games/race/packed.js';
import { TARGET_RADIUS } from '../../games/race/physics/course.js';
import { METRE } from '../../games/race/physics/fixed.js';
import { FIELDS } from '../../games/race/physics/ship.js';
import { fly, limitsFor } from '../support/flying.js';
import * as some from './batches.js';
import * as stepped from './stepped.js';

const { ALL_KERNELS, reference } = some;

/** `opened.backend` is set before a case runs. `share` scales the number of random draws. */
export function complianceCases({ describe, it, expect }, opened, name, share) {
  const draws = (count) => ({ numRuns: Math.ceil(count * share) });

  async function agrees(batches, kernels = ALL_KERNELS) {
    const findings = await opened.backend.judge(kernels, batches);
    expect(findings).toEqual(reference(kernels, batches));
    expect(opened.backend.name).toBe(name);
    return findings;
  }

  const callOf = (batch) => fc.array(batch, { minLength: 1, maxLength: 10 });

  it.each([
    ['legal flights', some.legalBatch],
    ['tampered flights', some.tamperedBatch],
    ['recorded tracks', some.trackBatch],
    ['junk', some.junkBatch],
  ])('matches the reference on %s', async (_, batch) => {
    await fc.assert(
      fc.asyncProperty(callOf(batch), async (batches) => void (await agrees(batches))),
      draws(50),
    );
  });

  it.each([
    ['honest flights', some.sceneBatch],
    ['cheats', some.cheatingSceneBatch],
    ['junk', some.junkSceneBatch],
  ])('matches the reference among wells and bodies, on %s', async (_, batch) => {
    await fc.assert(
      fc.asyncProperty(callOf(batch), async (batches) => void (await agrees(batches))),
      draws(15),
    );
  });

  it('works out each push as the reference does, whatever is touched', async () => {
    const limits = limitsFor();
    const batches = Array.from({ length: 1000 }, (_, seed) =>
      some.withJunkScene(some.junk(limits, 2, 1, seed), seed, 1 + (seed % 4)),
    );
    const findings = await agrees(batches, [KERNELS.contact]);
    expect(findings.filter(([{ peaks }]) => peaks[2] > 0).length).toBeGreaterThan(500);
  });

  it('takes a scene that is cut into pieces, and one too long for a staging buffer', async () => {
    const scenes = [PIECE_SAMPLES + 9, 4 * PIECE_SAMPLES].map((length) =>
      some.withJunkScene(some.junk(limitsFor(), length, 3, length), length),
    );
    await agrees([...scenes, ...some.segments(2)]);
  });

  it('runs any kernels in any order, on mixed batches', async () => {
    await fc.assert(
      fc.asyncProperty(
        callOf(some.anyBatch),
        fc.shuffledSubarray(ALL_KERNELS),
        async (batches, kernels) => void (await agrees(batches, kernels)),
      ),
      draws(50),
    );
  });

  it('takes every length and lead', async () => {
    const limits = limitsFor({ tickRate: 20, drag: 0.3 });
    const { planes } = some.junk(limits, 40, 1, 0);
    const batches = [];
    for (let length = 1; length <= 40; length++) {
      for (let lead = 1; lead <= length; lead++) batches.push({ limits, length, lead, planes });
    }
    await agrees(batches);
  });

  it('knows every legal throttle from every illegal one', async () => {
    const limits = limitsFor();
    const batches = [0, 6, 12, 18, 24, 26].flatMap((shift) =>
      Array.from({ length: 64 }, (_, value) =>
        batchOf(
          limits,
          fly(limits, 1, () => value << shift),
        ),
      ),
    );
    await agrees(batches);
  });

  it('draws the line of each rule where the reference does', async () => {
    const limits = limitsFor();
    const [start] = fly(limits, 0, () => 0);
    const around = (field, edge) =>
      [-edge - 1, -edge, edge, edge + 1].map((value) => ({ [field]: value }));
    const changes = [
      ...around('px', limits.wallX),
      ...around('pz', limits.wallZ),
      ...around('vy', limits.topSpeed),
      ...Array.from({ length: 400 }, (_, i) => ({ qw: 22_970 + i })),
    ];
    // Each second sample follows from the first, so that nothing but the rule can fault it.
    const flights = changes.map((change) => fly(limits, 1, () => 0, { ...start, ...change }));
    const standing = changes.map((change) => Array(2).fill({ ...start, ...change }));
    const findings = await agrees([...flights, ...standing].map((ships) => batchOf(limits, ships)));
    expect(new Set(findings.map(([, reach]) => reach.firstBad))).toEqual(new Set([CLEAN, 1]));
  });

  it('answers calls with nothing to judge', async () => {
    await agrees([]);
    await agrees(some.segments(2), []);
    await agrees([some.junk(limitsFor(), 32, 32, 0)]);
  });

  it('reads no plane that the kernels do not name', async () => {
    for (const kernel of [KERNELS.thrust, KERNELS.reach]) {
      const [batch] = some.segments(1);
      for (const field of FIELDS) {
        if (!kernel.fields.includes(field)) batch.planes[field] = new Int32Array(0);
      }
      await agrees([batch], [kernel]);
    }
  });

  it('keeps overlapping calls apart', async () => {
    const calls = fc.array(fc.tuple(callOf(some.junkBatch), fc.shuffledSubarray(ALL_KERNELS)), {
      minLength: 3,
    });
    await fc.assert(
      fc.asyncProperty(calls, async (all) => {
        await Promise.all(all.map(([batches, kernels]) => agrees(batches, kernels)));
      }),
      { numRuns: 10 },
    );
  });

  it('finds the first cheat in a long batch, on either side of a cut', async () => {
    const honest = flyShip(3, 3 * PIECE_SAMPLES + 5, { tickRate: 240, drag: 0.1 });
    const ticks = [-1, 0, 1, 2, PIECE_SAMPLES].map((offset) => PIECE_SAMPLES + offset);
    const cheating = ticks.map((tick) => {
      const px = honest.planes.px.slice();
      px[tick] += METRE;
      px[honest.length - 1] += METRE;
      return { ...honest, planes: { ...honest.planes, px } };
    });
    const findings = await agrees([honest, ...cheating]);
    expect(findings.map(([thrust]) => thrust.firstBad)).toEqual([CLEAN, ...ticks]);
  });

  it('decodes a source as it would have copied its batch', async () => {
    await fc.assert(
      fc.asyncProperty(callOf(some.anyBatch), async (batches) => {
        const findings = await opened.backend.judge(ALL_KERNELS, batches.map(some.sourceOf));
        expect(findings).toEqual(reference(ALL_KERNELS, batches));
      }),
      draws(20),
    );
  });

  it('takes the fast paths only where they give the same finding', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.array(some.steppedBatch, { minLength: 40, maxLength: 40 }),
        async (batches) => void (await agrees(batches)),
      ),
      draws(50),
    );
  });

  it('sees a ship that touches a wall or its top speed and flies on as if it had not', async () => {
    const { limits, planes } = flyShip(5, 400);
    const batches = [100, 200, 300].flatMap((lead) =>
      ['X', 'Y', 'Z'].flatMap((axis) =>
        [-1, 0, 1].flatMap((by) => {
          const most = (field) =>
            Math.max(...planes[field + axis.toLowerCase()].subarray(lead, lead + 8).map(Math.abs));
          return [{ [`wall${axis}`]: most('p') + by }, { topSpeed: most('v') + by }].map(
            (edge) => ({ limits: { ...limits, ...edge }, lead, length: lead + 8, planes }),
          );
        }),
      ),
    );
    const findings = await agrees(batches);
    const walled = findings
      .filter((_, b) => b % 2 === 0)
      .map(([, , replay]) => replay.firstBad === CLEAN);
    expect(walled).toEqual(Array(9).fill([false, false, true]).flat());
  });

  it('runs plug-ins beside the built-in kernels, with a shader or without', async () => {
    const kernels = [
      some.climb('plain', 0),
      KERNELS.reach,
      some.climb('shaded', 1),
      some.climb('also', 2),
    ];
    await fc.assert(
      fc.asyncProperty(
        callOf(some.anyBatch),
        fc.shuffledSubarray(kernels),
        async (batches, some) => void (await agrees(batches, some)),
      ),
      draws(20),
    );
  });

  it('finds a sample bad where a plug-in throws, with a shader or without', async () => {
    const batch = flyShip(6, 30);
    const kernels = [0, 1 << 30].map((ceiling) => {
      const climb = some.climb(`throws-${ceiling}`, ceiling);
      const judge = (given) => {
        if (given.lead <= 17 && 17 < given.length) throw new Error('not this one');
        return { ...climb.judge(given), firstBad: CLEAN };
      };
      return failClosed({ ...climb, judge });
    });
    const [findings] = await agrees([batch], kernels);
    expect(findings.map(({ firstBad }) => firstBad)).toEqual([17, 17]);
  });

  describe('on stepped segments', () => {
    async function replays(segments) {
      const verdicts = await opened.backend.replay(packSegments(segments));
      const due = segments.map(verdictOn);
      expect([...verdicts]).toEqual(due.flat());
      expect(opened.backend.name).toBe(name);
      return due.map(([firstBad]) => ({ firstBad }));
    }

    it('finds every honest one clean', async () => {
      await fc.assert(
        fc.asyncProperty(callOf(stepped.honestSegment), async (segments) => {
          for (const { firstBad } of await replays(segments)) expect(firstBad).toBe(CLEAN);
        }),
        draws(40),
      );
    });

    it.each([
      ['false claims', stepped.falseSegment],
      ['junk', stepped.junkSegment],
      ['garbled bytes', stepped.garbledSegment],
      ['ships that leave their box', stepped.strayingSegment],
    ])('matches the reference on %s', async (_, segment) => {
      await fc.assert(
        fc.asyncProperty(callOf(segment), async (segments) => void (await replays(segments))),
        draws(40),
      );
    });

    it('matches the reference whichever bit of a body is changed', async () => {
      const one = stepped.segmentOf(flyShip(2, 40), 3);
      const changed = Array.from({ length: 8 * one.body.length }, (_, bit) => ({
        ...one,
        body: stepped.flipped(one.body, bit),
      }));
      const ticks = (await replays(changed)).map(({ firstBad }) => firstBad);
      for (const tick of [MALFORMED, 1, 10, 20, 30, 40]) expect(ticks).toContain(tick);
    });

    it('keeps apart segments of one length that differ in all else', async () => {
      const sameLength = (batch) => ({ ...batch, length: Math.min(batch.length, batch.lead + 7) });
      const batch = fc
        .oneof(some.legalBatch, some.tamperedBatch, some.steppedBatch, some.sceneBatch)
        .filter(({ lead, length }) => length > lead)
        .map(sameLength)
        .map((one) => ({ ...one, limits: { ...one.limits, tickRate: 12 } }));
      await fc.assert(
        fc.asyncProperty(fc.array(batch, { minLength: 9, maxLength: 9 }), async (batches) => {
          await replays(batches.map((one, seed) => stepped.segmentOf(one, seed)));
        }),
        draws(20),
      );
    });

    it('takes the longest segment, with the most checkpoints and the wildest controls', async () => {
      const flight = flyShip(7, 1024, { tickRate: 10 });
      const wild = flight.planes.controls.map((_, i) => (i & 1) * 0x20820820);
      const batches = [flight, { ...flight, planes: { ...flight.planes, controls: wild } }];
      const findings = await replays([0, 1, 1, 0, 1].map((i) => stepped.segmentOf(batches[i], i)));
      expect(findings).toEqual(Array(5).fill({ firstBad: CLEAN }));
    });

    it('draws the edge of a target where the reference does', async () => {
      const { limits, planes } = flyShip(1, 1);
      const start = sampleAt(planes, 0);
      const flight = { limits, start, firstTick: 1, controls: Int32Array.of(0) };
      const scoreBefore = { score: 0, scoreTick: 0 };
      const segments = Array.from({ length: 600 }, (_, i) => {
        const [x, y] = [(i >> 1) * 1021, -(i >> 1) * 733];
        const z = Math.floor(Math.sqrt(TARGET_RADIUS ** 2 - x * x - y * y)) + (i & 1);
        const course = [[start.px + x, start.py + y, start.pz - z]];
        return claimedTruly({ ...flight, scoreBefore, course });
      });
      expect(segments.map(({ claim }) => claim.score)).toEqual(segments.map((_, i) => 1 - (i & 1)));
      for (const { firstBad } of await replays(segments)) expect(firstBad).toBe(CLEAN);
    });

    it('takes none, and more than its staging buffers hold, in order', async () => {
      await replays([]);
      const kinds = Array.from({ length: 7 }, (_, seed) => stepped.segmentOf(flyShip(seed, 40), 1));
      await replays(Array.from({ length: name === 'gpu' ? 1500 : 5000 }, (_, i) => kinds[i % 7]));
    });
  });

  it('takes more than its staging buffers hold at once', async () => {
    const flight = flyShip(4, 6000);
    const findings = await opened.backend.judge(
      [KERNELS.replay],
      Array(name === 'gpu' ? 30 : 80).fill(flight),
    );
    expect(new Set(findings.map((row) => JSON.stringify(row)))).toEqual(
      new Set([JSON.stringify([KERNELS.replay.judge(flight)])]),
    );
  });

  it('takes many batches and long ones in one call', async () => {
    await agrees([...some.segments(600), some.junk(limitsFor(), 50_003, 4099, 1)]);
  });
}
