// Stepped segments for a backend to replay: honest, falsely claimed, and junk.
import fc from 'fast-check';
import seedrandom from 'seedrandom';
import { claimedTruly } from '../../backends/honest-flights.js';
import { sampleAt } from '../../games/race/kernels/kernel.js';
import { TARGET_RADIUS } from '../../games/race/physics/course.js';
import { METRE } from '../../games/race/physics/fixed.js';
import { passagesAt } from '../../games/race/physics/scene.js';
import { FIELDS, positionOf } from '../../games/race/physics/ship.js';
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
  return claimedTruly({
    limits,
    firstTick: lead,
    start: sampleAt(planes, lead - 1),
    scoreBefore: { score, scoreTick: score },
    controls: planes.controls.slice(lead, length),
    course,
    vicinity: scene && { ...scene, box, outside: (_, tick) => passagesAt(scene.passages, tick) },
  });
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

export const falseSegment = fc
  .tuple(
    honestSegment,
    fc.constantFrom('start', 'end', 'controls', 'coarse', 'digest', 'score', 'scoreTick'),
    fc.nat(),
    fc.nat(31),
  )
  .map(([one, part, at, bit]) => {
    const flipped = (record, key) => ({ ...record, [key]: record[key] ^ (1 << bit) });
    const { controls, checkpoints } = one;
    if (part === 'start' || part === 'end')
      return { ...one, [part]: flipped(one[part], FIELDS[at % FIELDS.length]) };
    if (part.startsWith('score')) return { ...one, score: flipped(one.score, part) };
    if (part === 'controls' || checkpoints.length === 0) {
      const i = at % controls.length;
      return { ...one, controls: controls.with(i, controls[i] ^ (1 << bit)) };
    }
    const i = at % checkpoints.length;
    const { coarse } = checkpoints[i];
    const moved = { ...checkpoints[i], coarse: coarse.with(at % 3, coarse[at % 3] ^ (1 << bit)) };
    const checkpoint = part === 'digest' ? flipped(checkpoints[i], part) : moved;
    return { ...one, checkpoints: checkpoints.with(i, checkpoint) };
  });

/** Its box holds only its start, and the device is not told of the bodies beyond. */
export const strayingSegment = honestSegment
  .filter(({ vicinity }) => vicinity)
  .map((one) => {
    const { vicinity, start, firstTick } = one;
    const box = positionOf(start).map((place) => [place - METRE / 1024, place + METRE / 1024]);
    const passages = vicinity.passages.filter(({ first }) => first <= firstTick);
    return { ...one, vicinity: { ...vicinity, box, passages } };
  });
