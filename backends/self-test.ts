import type { Box } from '../games/race/box.js';
import { NO_SCORE } from '../games/race/claim.js';
import {
  allocatePlanes,
  sameFinding,
  sampleAt,
  type Batch,
  type Finding,
  type Kernel,
} from '../games/race/kernels/kernel.js';
import { KERNELS } from '../games/race/kernels/registry.js';
import {
  packSegments,
  verdictOn,
  type PackedSegments,
  type WireSegment,
} from '../games/race/packed.js';
import { IMMOVABLE } from '../games/race/physics/body.js';
import { FINE_METRE, METRE, UNIT } from '../games/race/physics/fixed.js';
import { CITED, pushOn } from '../games/race/physics/push.js';
import { passagesAt, planesOfPushes, type Passage } from '../games/race/physics/scene.js';
import { FIELDS, positionOf } from '../games/race/physics/ship.js';
import type { Backend } from './backend.js';
import { claimedTruly, flyShip } from './honest-flights.js';

/** More ticks than a workgroup has lanes, and not a multiple of four. */
const TICKS = 301;

/** How many of the trial batches come before the first with a scene. */
const PLAIN_TRIALS = 3;
const SCENE_TICKS = 41;
const ANYWHERE: Box = [0, 1, 2].map(() => [-(2 ** 31), 2 ** 31 - 1]);

/** The start of `batch`, beside a well, overlapping one body and swept by another. Pushes are true. */
function amongBodies({ limits, planes }: Batch): Batch {
  const { px, py, pz } = sampleAt(planes, 0);
  const hull = { radius: 2 * METRE, mass: 100, restitution: UNIT / 2 };
  const still = { px, py, pz, vx: 0, vy: 0, vz: 0, ...hull };
  const body: Passage = { ...still, first: 1, last: SCENE_TICKS, crowd: 1, side: 1, pull: 0 };
  const passages = [
    { ...body, py: py + 9 * METRE, mass: IMMOVABLE, pull: FINE_METRE / 64 },
    { ...body, last: 9, mass: 7, crowd: 3 },
    { ...body, py: py - METRE, vy: FINE_METRE / 8, crowd: CITED },
    { ...body, px: px - 30 * METRE, pz: pz + METRE, vx: 7 * FINE_METRE },
  ];
  const pushes = planesOfPushes(
    Array.from({ length: SCENE_TICKS }, (_, i) => {
      const own = { ...sampleAt(planes, Math.max(0, i - 1)), ...hull };
      return pushOn(own, passagesAt(passages, i), hull.restitution, { engine: limits.engine });
    }),
  );
  const scene = { hull, pushes, passages };
  return { limits: { ...limits, scene }, length: SCENE_TICKS, lead: 1, planes };
}

function trialBatches(): Batch[] {
  const clean = flyShip(0, TICKS, { drag: 0.1 });

  const teleporting = flyShip(1, TICKS);
  teleporting.planes.px[101] += METRE;

  const junk = { ...clean, lead: 32, planes: allocatePlanes(clean.length) };
  const { wallX, wallZ } = clean.limits;
  const extremes = [-(2 ** 31), 2 ** 31 - 1, wallX, -wallZ];
  let noise = 1;
  for (const field of FIELDS) {
    for (let i = 0; i < junk.length; i++) {
      noise = (Math.imul(noise, 1_664_525) + 1_013_904_223) | 0;
      junk.planes[field][i] = extremes[noise >>> 28] ?? noise >> (i % 32);
    }
  }
  const pushed = amongBodies(clean);
  return [clean, teleporting, junk, pushed, { ...pushed, lead: 32, planes: junk.planes }];
}

/** The batch's controls as a stepped segment, past two targets, with the claims that they give. */
function steppedFrom({ limits: { scene, ...limits }, planes, length, lead }: Batch): WireSegment {
  const start = sampleAt(planes, 0);
  const vicinity = scene && {
    ...scene,
    box: ANYWHERE,
    outside: (_: unknown, tick: number) => passagesAt(scene.passages, tick),
  };
  const course = [0, length - 1].map((i) => positionOf(sampleAt(planes, i)));
  const controls = planes.controls.slice(1, length);
  const scoreBefore = NO_SCORE;
  const flight = { limits, firstTick: 1, start, scoreBefore, controls, course, vicinity };
  return claimedTruly(
    flight,
    Array.from({ length: lead - 1 }, (_, i) => sampleAt(planes, i)),
  );
}

/** Each trial batch truly claimed, and then with a false checkpoint, end and score, and cut short. */
function trialSegments(trials: readonly Batch[]): WireSegment[] {
  return trials.map(steppedFrom).flatMap((one) => {
    const { body, claim } = one;
    return [
      one,
      { ...one, body: body.with(-3, body.at(-3)! ^ 1) },
      { ...one, claim: { ...claim, pose: claim.pose.with(20, claim.pose[20] ^ 1) } },
      { ...one, claim: { ...claim, score: claim.score + 1 } },
      { ...one, body: body.subarray(0, -1) },
    ];
  });
}

let replays: { segments: PackedSegments; due: number[] } | undefined;
let batches: Batch[] | undefined;
const references = new WeakMap<Kernel, Finding[]>();

/** Cached, because a process may test several backends. */
function referenceOf(kernel: Kernel, trials: readonly Batch[]): Finding[] {
  if (!references.has(kernel))
    references.set(
      kernel,
      trials.map((batch) => kernel.judge(batch)),
    );
  return references.get(kernel)!;
}

/** Returns `backend` if it gives the reference's findings. Otherwise closes it, and throws. */
export function selfTested(backend: Backend, others: readonly Kernel[] = []): Promise<Backend> {
  const kernels = [...new Set([...Object.values(KERNELS), ...others])];
  const trials = (batches ??= trialBatches());
  return tested(backend, async () => {
    const findings = await backend.judge(kernels, trials);
    // A GPU has a smaller shader for calls with no scene.
    const plain = await backend.judge(kernels, trials.slice(0, PLAIN_TRIALS));
    const wrong = kernels.find((kernel, k) =>
      referenceOf(kernel, trials).some(
        (due, b) =>
          !sameFinding(due, findings[b][k]) || (b < PLAIN_TRIALS && !sameFinding(due, plain[b][k])),
      ),
    );
    if (wrong)
      throw new Error(`its ${wrong.name} kernel differs from the reference in the self-test`);
    if (!replays) {
      const segments = trialSegments(trials);
      replays = { segments: packSegments(segments), due: segments.flatMap(verdictOn) };
    }
    const replayed = await backend.replay(replays.segments);
    if (replays.due.some((due, i) => due !== replayed[i]))
      throw new Error('its replay of stepped segments differs from the reference in the self-test');
  });
}

/** Returns `backend` if it passes. Otherwise closes it, and throws. */
export async function tested(
  backend: Backend,
  test: (backend: Backend) => Promise<void>,
): Promise<Backend> {
  try {
    await test(backend);
    return backend;
  } catch (error) {
    await backend.close();
    throw error;
  }
}
