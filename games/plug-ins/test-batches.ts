// Seeded input for trying a plug-in: the same on every machine, so that a failure can be repeated.
import seedrandom from 'seedrandom';
import { allocatePlanes, batchOf, type Batch, type Kernel } from '../race/kernels/kernel.js';
import { anywhere, courseRoom, layCourse } from '../race/physics/course.js';
import { PilotedFlight } from '../race/physics/flight.js';
import { shipLimits, wallsOf, type Limits, type WorldRules } from '../race/physics/limits.js';
import { FIELDS, shipAt, type Ship } from '../race/physics/ship.js';
import { longestLead } from '../race/kernels/thrust.js';

const EARTH = [0, 0, -9.81] as const;
const WORLDS: WorldRules[] = [
  { tickRate: 40, gravity: EARTH, bounds: [2000, 2000, 1000], drag: 0 },
  { tickRate: 40, gravity: EARTH, bounds: [100, 100, 100], drag: 0.1 },
  { tickRate: 10, gravity: [3, -2, 1], bounds: [400, 300, 200], drag: 1 },
  { tickRate: 240, gravity: [0, 0, 0], bounds: [32_000, 32_000, 50], drag: 0 },
];
const SEGMENT_SAMPLES = 40;
const TARGETS = 10;
const INT_MAX = 2 ** 31 - 1;

type Random = seedrandom.PRNG;

export const TEST_LIMITS: readonly Limits[] = WORLDS.map((world) =>
  shipLimits(world, { radius: 2, density: 100 }),
);

const below = (random: Random, count: number): number => Math.floor(random() * count);
/** A random integer of any magnitude. */
const noise = (random: Random): number => random.int32() >> below(random, 32);

/** The pilot's flight, as a referee gets it: the first segment has only the spawn before it. */
export function flownBatches(limits: Limits, count: number): Batch[] {
  const random = seedrandom('flown');
  const room = courseRoom(wallsOf(limits));
  const spawn = anywhere(room, random);
  const flight = new PilotedFlight(layCourse(spawn, TARGETS, room, random), limits);
  const samples: Ship[] = [shipAt(spawn)];
  return Array.from({ length: count }, () => {
    const lead = Math.min(samples.length, longestLead(limits.tickRate));
    for (let i = 0; i < SEGMENT_SAMPLES; i++) samples.push(flight.advance(samples.at(-1)!));
    return batchOf(limits, samples.slice(-lead - SEGMENT_SAMPLES), lead);
  });
}

/** Copies of `flown`, in turn, in which one of the kernel's fields jumps, for one sample or for good. */
export function tamperedBatches(
  { fields }: Kernel,
  flown: readonly Batch[],
  count: number,
): Batch[] {
  const random = seedrandom('tampered');
  return Array.from({ length: count }, (_, index) => {
    const batch = flown[index % flown.length];
    const field = fields[below(random, fields.length)];
    const plane = batch.planes[field].slice();
    const from = batch.lead + below(random, batch.length - batch.lead);
    const [to, by] = [random() < 0.5 ? from + 1 : batch.length, noise(random) || 1];
    for (let i = from; i < to; i++) plane[i] += by;
    return { ...batch, planes: { ...batch.planes, [field]: plane } };
  });
}

/** Noise, and the values at which arithmetic, the limits and the kernel's settings have their edges. */
export function junkBatches(kernel: Kernel, limits: Limits, count: number): Batch[] {
  const random = seedrandom('junk');
  const bounds = [
    0,
    1 << 15,
    INT_MAX,
    limits.topSpeed,
    ...wallsOf(limits),
    ...kernel.words(limits),
  ];
  const edges = bounds.flatMap((b) => [b - 1, b, b + 1, 1 - b, -b, -1 - b]);
  return Array.from({ length: count }, (_, index) => {
    const lead = 1 + below(random, longestLead(limits.tickRate));
    // Often a single sample, because among many one is always bad and the peaks all saturate.
    const length = lead + (index % 4 === 0 ? SEGMENT_SAMPLES : 1);
    const planes = allocatePlanes(length);
    const edgeShare = random();
    for (const field of FIELDS) {
      for (let i = 0; i < length; i++)
        planes[field][i] =
          random() < edgeShare ? edges[below(random, edges.length)] : noise(random);
    }
    return { limits, lead, length, planes };
  });
}
