// From positions alone: the second difference of three samples, less gravity and drag, is a weighted
// mean of the engine's acceleration, and so cannot be longer than full thrust.
import { inMetres } from '../difference.js';
import { FINE_BITS, FULL_DRAG, METRE, mulQ15, UNIT } from '../physics/fixed.js';
import { gravityOf, type Limits } from '../physics/limits.js';
import { lengthOf } from '../physics/scene.js';
import { atWall } from '../physics/step.js';
import { length } from '../physics/vector.js';
import {
  CLEAN,
  emptyFinding,
  mix,
  perLimits,
  type Batch,
  type Finding,
  type Kernel,
} from './kernel.js';
import { outsideWalls } from './legal.js';
import { withPlanes } from './pushed.js';
import { COMPONENT_CAP, lengthSquared, NOSE_ERROR, sphereOf, type Sphere } from './sphere.js';

/** Rounding hides a small excess at a short stride. A long one averages a brief excess away. */
export const STRIDES_MS = [25, 100, 400];

export interface Stride extends Sphere {
  ticks: number;
  /** What gravity adds to the second difference. */
  fallX: number;
  fallY: number;
  fallZ: number;
  /** What drag takes from it, as a Q15 share of the distance from the first sample to the third. */
  drag: number;
  /** In a scene: what the declared pushes add to each sample's residual, as a plane for each axis. */
  pushed?: Int32Array;
}

export function strideTicks(tickRate: number): number[] {
  return STRIDES_MS.map((ms) => Math.max(1, Math.round((ms * tickRate) / 1000)));
}

/** The most samples back that any kernel may read. */
export function longestLead(tickRate: number): number {
  return 2 * Math.max(...strideTicks(tickRate));
}

export const stridesOf = perLimits((limits): Stride[] => {
  const drift = driftOf(limits);
  return strideTicks(limits.tickRate).map((ticks) => {
    const weight = (ticks * ticks) / (1 << FINE_BITS);
    const [fallX, fallY, fallZ] = gravityOf(limits).map((g) => Math.round(g * weight) | 0);
    const drag = Math.round((((limits.drag / FULL_DRAG) * ticks) / 2) * UNIT);
    const rounding = Math.sqrt(3) * (3 * weight + ticks + (drift ? 3 : 2));
    const radius =
      limits.engine * NOSE_ERROR * weight +
      rounding +
      dragError(limits, ticks, drift) +
      4 * limits.tolerance;
    const pushed = drift && residualsOf(drift, ticks, drag);
    return { ticks, fallX, fallY, fallZ, drag, pushed, ...sphereOf(radius) };
  });
});

/** The path that the declared pushes alone would fly. Flight is linear, so it can be taken away. */
interface Drift {
  axes: Float64Array[];
  fastest: number;
}

function driftOf({ scene, drag }: Limits): Drift | undefined {
  if (!scene) return undefined;
  const samples = lengthOf(scene);
  let fastest = 0;
  const axes = [0, 1, 2].map((axis) => {
    const path = new Float64Array(samples);
    for (let i = 1, velocity = 0; i < samples; i++) {
      velocity += scene.pushes[(3 + axis) * samples + i];
      fastest = Math.max(fastest, Math.abs(velocity));
      velocity *= 1 - drag / FULL_DRAG;
      path[i] = path[i - 1] + scene.pushes[axis * samples + i] + velocity / (1 << FINE_BITS);
    }
    return path;
  });
  return { axes, fastest };
}

function residualsOf({ axes }: Drift, ticks: number, drag: number): Int32Array {
  const samples = axes[0].length;
  const residuals = new Int32Array(axes.length * samples);
  axes.forEach((path, axis) => {
    for (let i = 2 * ticks; i < samples; i++) {
      const first = path[i - 2 * ticks];
      const dragged = ((path[i] - first) * drag) / UNIT;
      residuals[axis * samples + i] = Math.round(path[i] - 2 * path[i - ticks] + first + dragged);
    }
  });
  return residuals;
}

/**
 * Drag acts on a triangle-weighted mean velocity, and three samples give only the plain mean. The
 * two differ by at most A(s³/6 + s²), where A bounds the whole acceleration, drag included. A ship
 * that can be pushed is not held to the speed at which drag matches its engine.
 */
function dragError(limits: Limits, ticks: number, drift?: Drift): number {
  if (limits.drag === 0) return 0;
  const speed = Math.sqrt(3) * (limits.topSpeed + (drift?.fastest ?? 0));
  const braking = drift ? (limits.drag / FULL_DRAG) * speed : 0;
  const acceleration = 2.1 * (limits.engine + length(gravityOf(limits))) + braking;
  const weighting = (limits.drag / FULL_DRAG) * acceleration * ticks * ticks * (ticks / 6 + 1);
  const coefficient = (speed * ticks) / UNIT;
  return (weighting + coefficient) / (1 << FINE_BITS) + ticks;
}

function residual(
  plane: Int32Array,
  i: number,
  stride: Stride,
  fall: number,
  axis: number,
): number {
  const { ticks, drag, pushed } = stride;
  const first = plane[i - 2 * ticks];
  const dragged = mulQ15((plane[i] - first) | 0, drag);
  const outside = pushed ? fall + pushed[(axis * pushed.length) / 3 + i] : fall;
  return (plane[i] - 2 * plane[i - ticks] + first - outside + dragged) | 0;
}

function bounced(plane: Int32Array, i: number, stride: Stride, wall: number): boolean {
  for (let k = i - 2 * stride.ticks; k <= i; k++) if (atWall(plane[k], wall)) return true;
  return false;
}

/** The squared thrust of the three samples that end at `i`. */
function measure({ planes: { px, py, pz }, limits }: Batch, i: number, stride: Stride): number {
  const x = residual(px, i, stride, stride.fallX, 0);
  const y = residual(py, i, stride, stride.fallY, 1);
  const z = residual(pz, i, stride, stride.fallZ, 2);
  const squared = lengthSquared(x, y, z, stride.shift);
  if (squared <= stride.limitSquared) return squared;
  // Rare, so only now look for a bounce. It excuses its own axis and no other.
  return lengthSquared(
    bounced(px, i, stride, limits.wallX) ? 0 : x,
    bounced(py, i, stride, limits.wallY) ? 0 : y,
    bounced(pz, i, stride, limits.wallZ) ? 0 : z,
    stride.shift,
  );
}

/** One unit of a second difference at this stride, in m/s². */
function unitOf({ ticks }: Stride, { tickRate }: Limits): number {
  return (tickRate * tickRate) / (METRE * ticks * ticks);
}

/** A finding's peaks in m/s². One that may have been clamped is undefined: `thrustAt` gives it. */
export function peakThrusts({ peaks }: Finding, limits: Limits): (number | undefined)[] {
  return stridesOf(limits).map((stride, s) =>
    peaks[s] >= COMPONENT_CAP * COMPONENT_CAP
      ? undefined
      : Math.sqrt(peaks[s]) * (1 << stride.shift) * unitOf(stride, limits),
  );
}

/** What the kernel measures at `i`, in m/s² and with no clamp. For people: it is not exact. Looking
 * for a bounce is slow, so a value that is no more than `floor` anyway may be too high. */
export function thrustAt(batch: Batch, i: number, stride: Stride, floor = 0): number {
  const { planes, limits } = batch;
  let x = residual(planes.px, i, stride, stride.fallX, 0);
  let y = residual(planes.py, i, stride, stride.fallY, 1);
  let z = residual(planes.pz, i, stride, stride.fallZ, 2);
  const unit = unitOf(stride, limits);
  if (
    Math.sqrt(x * x + y * y + z * z) * unit > floor &&
    lengthSquared(x, y, z, stride.shift) > stride.limitSquared
  ) {
    if (bounced(planes.px, i, stride, limits.wallX)) x = 0;
    if (bounced(planes.py, i, stride, limits.wallY)) y = 0;
    if (bounced(planes.pz, i, stride, limits.wallZ)) z = 0;
  }
  return Math.sqrt(x * x + y * y + z * z) * unit;
}

/** Its peaks are the squared thrust at each stride, in that stride's scale. */
export const thrust: Kernel = {
  name: 'thrust',
  version: 1,
  fields: ['px', 'py', 'pz'],
  history: (limits) => 2 * stridesOf(limits).at(-1)!.ticks,

  words: perLimits((limits) => {
    const strides = stridesOf(limits);
    const settings = strides.flatMap((s) => [
      s.ticks,
      s.fallX,
      s.fallY,
      s.fallZ,
      s.drag,
      s.shift,
      s.limitSquared,
    ]);
    const pushed = strides.flatMap((stride) => Array.from(stride.pushed ?? []));
    return withPlanes([limits.wallX, limits.wallY, limits.wallZ, ...settings], limits, pushed);
  }),

  judge(batch) {
    const { px, py, pz } = batch.planes;
    const strides = stridesOf(batch.limits);
    const finding = emptyFinding();
    for (let i = batch.lead; i < batch.length; i++) {
      let bad = outsideWalls(px[i], py[i], pz[i], batch.limits);
      for (let s = 0; s < strides.length; s++) {
        if (i < 2 * strides[s].ticks) continue;
        const squared = measure(batch, i, strides[s]);
        bad ||= squared > strides[s].limitSquared;
        finding.peaks[s] = Math.max(finding.peaks[s], squared);
        finding.checksum = mix(finding.checksum, squared, i);
      }
      if (bad && finding.firstBad === CLEAN) finding.firstBad = i;
    }
    return finding;
  },

  explain(batch, i) {
    for (const stride of stridesOf(batch.limits)) {
      const squared = i < 2 * stride.ticks ? 0 : measure(batch, i, stride);
      if (squared <= stride.limitSquared) continue;
      const seconds = stride.ticks / batch.limits.tickRate;
      const unit = unitOf(stride, batch.limits);
      const needed = thrustAt(batch, i, stride);
      const allowed = Math.sqrt(stride.limitSquared) * 2 ** stride.shift * unit;
      const [need, limit] = [needed, allowed].map((thrust) => Number(thrust.toPrecision(4)));
      return `it is ${inMetres(Math.max(1, (needed - allowed) / unit))} from anywhere that the rules let it reach: positions ${Math.round(seconds * 1000)} ms apart need a thrust of ${need} m/s², and the rules allow ${limit} m/s²`;
    }
    return 'the ship is outside the walls';
  },
};
