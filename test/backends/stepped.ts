// Stepped segments for a backend to replay: honest, falsely claimed, and junk.
import fc from 'fast-check';
import seedrandom from 'seedrandom';
import { claimedTruly } from '../../backends/honest-flights.js';
import { sampleAt } from '../../games/race/kernels/kernel.js';
import { inputsOf } from '../../games/race/packed.js';
import { noPush } from '../../games/race/physics/body.js';
import { TARGET_RADIUS } from '../../games/race/physics/course.js';
import { METRE } from '../../games/race/physics/fixed.js';
import { passagesAt } from '../../games/race/physics/scene.js';
import { positionOf } from '../../games/race/physics/ship.js';
import { LIMITS } from '../../protocol/limits.js';
import * as some from './batches.js';

const ANYWHERE = [0, 1, 2].map(() => [-(2 ** 31), 2 ** 31 - 1]);

/** The controls of `batch`, truly claimed, with targets strewn along its samples. */
export function segmentOf(
  { limits: { scene, ...limits }, planes, lead, length },
  seed,
  box = ANYWHERE,
) {
  const random = seedrandom(`course ${seed}`);
  const below = (bound) => Math.floor(random.quick() * bound);
  const course = Array.from({ length: [0, 1, 3, 400][below(4)] }, () =>
    positionOf(sampleAt(planes, below(length))).map(
      (place) => (place + below(1.5 * TARGET_RADIUS) - 0.75 * TARGET_RADIUS) | 0,
    ),
  );
  const score = below(lead);
  const flight = {
    limits,
    firstTick: lead,
    start: sampleAt(planes, lead - 1),
    scoreBefore: { score, scoreTick: score },
    controls: planes.controls.slice(lead, Math.min(length, lead + LIMITS.epochTicks)),
    course,
    vicinity: scene && { ...scene, box, outside: (_, tick) => passagesAt(scene.passages, tick) },
  };
  const earlier = Array.from({ length: below(2) * (lead - 1) }, (_, i) => ({
    ...sampleAt(planes, i),
    push: { ...noPush(), vy: below(2) * below(1e6) },
  }));
  return claimedTruly(flight, earlier);
}

const segmentsOf = (batches) =>
  fc
    .tuple(
      batches.filter(({ lead, length }) => length > lead),
      fc.nat(),
    )
    .map(([batch, seed]) => segmentOf(batch, seed));

export const honestSegment = segmentsOf(fc.oneof(some.legalBatch, some.sceneBatch));

/** Most junk ends at its first tick. A legal flight among junk bodies, or from an edge, goes on. */
export const junkSegment = segmentsOf(
  fc.oneof(some.junkBatch, some.junkSceneBatch, some.tamperedBatch, some.steppedBatch),
);

export function flipped(bytes, bit) {
  const at = (bit >> 3) % bytes.length;
  return bytes.with(at, bytes[at] ^ (1 << (bit & 7)));
}

export const falseSegment = fc
  .tuple(honestSegment, fc.constantFrom('body', 'body', 'pose', 'score', 'scoreTick'), fc.nat())
  .map(([one, part, bit]) => {
    const { body, claim } = one;
    if (part === 'body') return { ...one, body: flipped(body, bit) };
    const lie = part === 'pose' ? flipped(claim.pose, bit) : claim[part] ^ (1 << (bit % 31));
    return { ...one, claim: { ...claim, [part]: lie } };
  });

/** Its body is cut short, goes on, or is any bytes at all. */
export const garbledSegment = fc
  .tuple(honestSegment, fc.nat(), fc.uint8Array({ maxLength: 200, size: 'max' }), fc.nat(3))
  .map(([one, at, bytes, kind]) => {
    const kept = one.body.subarray(0, at % one.body.length);
    const tail = [[], bytes, bytes.map(() => 0), bytes.map(() => 255)][kind];
    return { ...one, body: Uint8Array.from([...(at % 3 ? kept : one.body), ...tail]) };
  });

/** Its box holds only its start, and the device is not told of the bodies beyond. */
export const strayingSegment = honestSegment
  .filter(({ vicinity }) => vicinity)
  .map((one) => {
    const { vicinity, start, firstTick } = inputsOf(one);
    const box = positionOf(start).map((place) => [place - METRE / 1024, place + METRE / 1024]);
    const passages = vicinity.passages.filter(({ first }) => first <= firstTick);
    return { ...one, vicinity: { ...vicinity, box, passages } };
  });
