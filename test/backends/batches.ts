import fc from 'fast-check';
import seedrandom from 'seedrandom';
import { allocatePlanes, batchOf } from '../../kernels/kernel.js';
import { KERNELS } from '../../kernels/registry.js';
import { trackLimits, wallsOf } from '../../physics/limits.js';
import { FIELDS } from '../../physics/ship.js';
import { anyFlight, anyLimits, limitsFor, world } from '../support/flying.js';

export const ALL_KERNELS = Object.values(KERNELS);
const INT_MIN = -(2 ** 31);
const INT_MAX = 2 ** 31 - 1;

export function reference(kernels, batches) {
  return batches.map((batch) => kernels.map((kernel) => kernel.judge(batch)));
}

/** Any stretch of a legal flight, with any lead-in. */
export const legalBatch = fc
  .tuple(anyFlight, fc.nat(300), fc.integer({ min: 1, max: 300 }), fc.nat())
  .map(([{ limits, samples }, start, length, lead]) =>
    batchOf(limits, samples.slice(start, start + length), 1 + (lead % length)),
  );

const edit = fc.record({
  field: fc.constantFrom(...FIELDS),
  at: fc.nat(),
  by: fc.oneof(fc.constantFrom(1, -1, INT_MIN), fc.integer({ min: -1e5, max: 1e5 }), fc.integer()),
  lasting: fc.boolean(),
});

export const tamperedBatch = fc
  .tuple(legalBatch, fc.array(edit, { minLength: 1, maxLength: 3 }))
  .map(([batch, edits]) => {
    const planes = structuredClone(batch.planes);
    for (const { field, at, by, lasting } of edits) {
      const from = at % batch.length;
      for (let i = from; i < (lasting ? batch.length : from + 1); i++) planes[field][i] += by;
    }
    return { ...batch, planes };
  });

const anyTrackLimits = fc
  .tuple(
    fc.constantFrom(10, 40, 100, 240),
    fc.constantFrom(0.5, 30, 100),
    fc.constantFrom(0, 0.001, 0.3, 10),
  )
  .map(([tickRate, accel, tolerance]) => trackLimits({ ...world, tickRate }, accel, tolerance));

export const trackBatch = fc
  .tuple(fc.oneof(legalBatch, tamperedBatch), anyTrackLimits)
  .map(([batch, limits]) => ({ ...batch, limits }));

/** Noise of every magnitude, and the values at which arithmetic and rules have their edges. */
export function junk(limits, length, lead, seed) {
  const random = seedrandom(String(seed));
  const bounds = [0, 1 << 15, INT_MAX, limits.topSpeed, limits.topSpin, ...wallsOf(limits)];
  const edges = bounds.flatMap((b) => [b - 1, b, b + 1, 1 - b, -b, -1 - b]);
  const edgeShare = random();
  const planes = allocatePlanes(length);
  for (const field of FIELDS) {
    for (let i = 0; i < length; i++) {
      planes[field][i] =
        random.quick() < edgeShare
          ? edges[Math.floor(random.quick() * edges.length)]
          : random.int32() >> (random.quick() * 32);
    }
  }
  return { limits, length, lead, planes };
}

/** Often with one sample to judge, because the peaks of many all saturate. */
export const junkBatch = fc
  .tuple(
    fc.oneof(anyLimits, anyTrackLimits),
    fc.integer({ min: 1, max: 220 }),
    fc.oneof(fc.constant(1), fc.nat(80)),
    fc.nat(),
  )
  .map(([limits, lead, judged, seed]) => junk(limits, lead + judged, lead, seed));

export const anyBatch = fc.oneof(legalBatch, tamperedBatch, trackBatch, junkBatch);

/** What a referee sends: segments of one second, behind their lead-in. */
export function segments(count) {
  const limits = limitsFor();
  return Array.from({ length: count }, (_, seed) => junk(limits, 72, 32, seed));
}
