import fc from 'fast-check';
import seedrandom from 'seedrandom';
import {
  allocatePlanes,
  batchOf,
  CLEAN,
  emptyFinding,
  mix,
} from '../../games/race/kernels/kernel.js';
import { KERNELS } from '../../games/race/kernels/registry.js';
import { MAX_MASS, MAX_RADIUS, PUSH_FIELDS, TOP_SPEED } from '../../games/race/physics/body.js';
import { UNIT } from '../../games/race/physics/fixed.js';
import { trackLimits, wallsOf } from '../../games/race/physics/limits.js';
import { CITED } from '../../games/race/physics/push.js';
import { FIELDS, packControls } from '../../games/race/physics/ship.js';
import { stepped } from '../../games/race/physics/step.js';
import { MAX_PULL } from '../../games/race/physics/well.js';
import { anyStage, flyAmong, sceneBatchOf } from '../games/kernels/scenes.js';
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

const tampered = (legal) =>
  fc.tuple(legal, fc.array(edit, { minLength: 1, maxLength: 3 })).map(([batch, edits]) => {
    const planes = structuredClone(batch.planes);
    for (const { field, at, by, lasting } of edits) {
      const from = at % batch.length;
      for (let i = from; i < (lasting ? batch.length : from + 1); i++) planes[field][i] += by;
    }
    return { ...batch, planes };
  });

export const tamperedBatch = tampered(legalBatch);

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

/** An honest flight among wells and bodies, with any lead-in. */
export const sceneBatch = fc
  .tuple(anyStage, fc.integer({ min: 1, max: 120 }), fc.nat())
  .map(([stage, ticks, lead]) => sceneBatchOf(flyAmong(stage, ticks), 1 + (lead % ticks)));

const misdeclared = fc.tuple(sceneBatch, edit).map(([batch, { at, by }]) => {
  const { pushes } = batch.limits.scene;
  pushes[at % pushes.length] += by;
  return batch;
});

export const cheatingSceneBatch = fc.oneof(tampered(sceneBatch), misdeclared);

/** `batch` with any declared pushes, among any passages, most of them near enough to be touched. */
export function withJunkScene(batch, seed, passageCount = 8) {
  const random = seedrandom(`scene ${seed}`);
  const below = (bound) => Math.floor(random.quick() * bound);
  const noise = () => [0, INT_MIN, INT_MAX][below(20)] ?? random.int32() >> below(32);
  const upTo = (most) => [0, 1, most][below(12)] ?? below(most + 1) >> below(Math.log2(most));
  const speed = () => (upTo(TOP_SPEED) * (below(2) ? 1 : -1)) | 0;
  const hull = { radius: upTo(MAX_RADIUS), mass: upTo(MAX_MASS), restitution: upTo(UNIT) };
  const passages = Array.from({ length: passageCount }, () => {
    const first = batch.lead + below(batch.length - batch.lead);
    const radius = upTo(MAX_RADIUS);
    const spread = [0, 2 ** 32, 2 ** 21][below(8)] ?? 2 * (radius + hull.radius);
    const [px, py, pz] = ['px', 'py', 'pz'].map(
      (p) => (batch.planes[p][first - 1] + (random.quick() - 0.5) * spread) | 0,
    );
    // prettier-ignore
    return {
      first: first - (below(4) ? 0 : upTo(1000)), last: first + upTo(1000),
      px, py, pz, vx: speed(), vy: speed(), vz: speed(), radius, mass: upTo(MAX_MASS),
      crowd: [1, CITED][below(3)] ?? 1 + upTo(1 << 20), side: below(2) ? 1 : -1, pull: below(2) * upTo(MAX_PULL),
    };
  });
  const pushes = Int32Array.from({ length: PUSH_FIELDS.length * batch.length }, noise);
  return { ...batch, limits: { ...batch.limits, scene: { hull, pushes, passages } } };
}

export const junkSceneBatch = fc
  .tuple(fc.oneof(junkBatch, legalBatch), fc.nat(), fc.nat(12))
  .map((parts) => withJunkScene(...parts));

const near = (...edges) =>
  fc
    .tuple(fc.constantFrom(...edges), fc.constantFrom(1, -1), fc.integer({ min: -2, max: 2 }))
    .map(([edge, sign, by]) => sign * edge + by);

/** Of unit length to within `stretch`, in any direction or along an axis. */
const quaternion = fc
  .tuple(
    fc.array(fc.oneof(fc.constant(0), fc.integer({ min: -1000, max: 1000 })), {
      minLength: 4,
      maxLength: 4,
    }),
    fc.constantFrom(1, 1, 1, 1.00003, 0.97, 1.03, 0.9, 1.1, 1.9, Math.sqrt(5)),
  )
  .map(([parts, stretch]) =>
    parts.map((part) => Math.round((part * stretch * 2 ** 15) / (Math.hypot(...parts) || 1))),
  );

/**
 * Exact steps from a state at the edge of a rule or of a fast path's range. Junk never gets past a
 * fast path's first test; these differ from legal flight in one thing at a time.
 */
export const steppedBatch = anyLimits.chain((limits) => {
  const seldom = (edge) =>
    fc.oneof(
      { weight: 6, arbitrary: fc.integer({ min: -1e5, max: 1e5 }) },
      { weight: 1, arbitrary: edge },
    );
  const three = (arbitrary) => fc.tuple(...[0, 1, 2].map((axis) => seldom(arbitrary(axis))));
  return fc
    .tuple(
      three((axis) => near(wallsOf(limits)[axis], INT_MAX - 2)),
      three(() => near(limits.topSpeed, INT_MAX - 2)),
      quaternion,
      three(() => near(limits.topSpin)),
      fc.array(
        fc.oneof({ weight: 30, arbitrary: fc.nat(32) }, { weight: 1, arbitrary: fc.nat(63) }),
        { minLength: 5, maxLength: 5 },
      ),
      fc.constantFrom(4, 8, 9),
    )
    .map(([p, v, q, spins, [main, up, down, left, right], steps]) => {
      const values = [...p, ...v, ...q, spins[0], spins[1], 0];
      const ships = [Object.fromEntries(FIELDS.map((field, i) => [field, values[i]]))];
      const controls = packControls({ main, up, down, left, right });
      while (ships.length <= steps) ships.push(stepped(ships.at(-1), controls, limits));
      return batchOf(limits, ships);
    });
});

export function sourceOf({ planes, ...shape }) {
  return {
    ...shape,
    decode(plane, from, to, words, at) {
      if (plane >= 3 && from < shape.lead - 1) throw new Error('the lead-in has only positions');
      words.set(planes[FIELDS[plane]].subarray(from, to), at);
    },
  };
}

/** A plug-in that limits the climb over five ticks. With a `ceiling` of zero it has no shader. */
export function climb(name, ceiling) {
  return {
    name,
    version: 1,
    fields: ['pz', 'vx'],
    history: () => 5,
    words: () => Int32Array.of(ceiling),
    wgsl: ceiling === 0 ? undefined : CLIMB_SHADER,
    judge({ planes: { pz, vx }, lead, length }) {
      const finding = emptyFinding();
      for (let i = lead; i < length; i++) {
        const rise = (pz[i] - pz[Math.max(0, i - 5)]) | 0;
        if (rise > ceiling && finding.firstBad === CLEAN) finding.firstBad = i;
        finding.peaks[0] = Math.max(finding.peaks[0], rise);
        finding.checksum = mix(finding.checksum, rise ^ vx[i - 1], i);
      }
      return finding;
    },
    explain: () => 'it climbs',
  };
}

export const anyBatch = fc.oneof(
  legalBatch,
  tamperedBatch,
  trackBatch,
  junkBatch,
  cheatingSceneBatch,
  junkSceneBatch,
);

/** What a referee sends: segments of one second, behind their lead-in. */
export function segments(count) {
  const limits = limitsFor();
  return Array.from({ length: count }, (_, seed) => junk(limits, 72, 32, seed));
}

const CLIMB_SHADER = `fn judge(i: i32) -> Finding {
  let rise = field(2, i) - field(2, max(0, i - 5));
  return Finding(rise > setting(0), vec3(rise, 0, 0), mixed(rise ^ field(3, i - 1), i));
}
`;
