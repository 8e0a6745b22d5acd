// Two jumps that the thrust kernel cannot see. From 60 Hz up its shortest stride is several ticks, so
// it misses a jump that recurs in step with it. And it excuses any move to or from a wall as a bounce.
import type { Batch } from '../../games/race/kernels/kernel.js';
import { stridesOf, thrustAt } from '../../games/race/kernels/thrust.js';
import { FINE_BITS, METRE } from '../../games/race/physics/fixed.js';
import { gravityOf, wallsOf } from '../../games/race/physics/limits.js';
import { lengthOf } from '../../games/race/physics/scene.js';
import { atWall } from '../../games/race/physics/step.js';
import { length } from '../../games/race/physics/vector.js';
import { brief } from './meter.js';

/** At this rate the kernel's shortest stride is one tick. All else in `Limits` counts in ticks. */
const ONE_TICK_RATE = 40;
/** A wall cuts a step short, so a step is held against the two before it. */
const BOUNCE_TICKS = 3;
const FINE = 1 << FINE_BITS;

export interface TickFinding {
  /** In m/s², as if the ticks were a stride apart, so that noise weighs no more than at the stride. */
  peak: number;
  jump?: { index: number; accel: number; detail: string };
}

/** Holds each sample against the ticks just before it, allowing what the shortest stride allows. */
export function judgeTicks(batch: Batch): TickFinding {
  const { limits, planes } = batch;
  const [stride] = stridesOf(limits);
  const oneTick = stride.ticks > 1 && stridesOf({ ...limits, tickRate: ONE_TICK_RATE })[0];
  const tickUnit = limits.tickRate ** 2 / METRE;
  const unit = tickUnit / stride.ticks ** 2;
  const allowed = Math.sqrt(stride.limitSquared) * 2 ** stride.shift;
  const finding: TickFinding = { peak: 0 };
  const note = (index: number, bend: number, what: string): void => {
    finding.peak = Math.max(finding.peak, bend * unit);
    if (bend <= allowed || index >= (finding.jump?.index ?? Infinity)) return;
    const detail = `${what} a thrust of at least ${brief(bend * unit)} m/s², and the rules allow ${brief(allowed * unit)} m/s²`;
    finding.jump = { index, accel: bend * unit, detail };
  };

  for (let i = Math.max(batch.lead, 2); oneTick && i < batch.length; i++)
    note(i, thrustAt(batch, i, oneTick) / tickUnit, 'its positions a tick apart need');
  const fall = length(gravityOf(limits)) / FINE;
  wallsOf(limits).forEach((wall, axis) => {
    const plane = [planes.px, planes.py, planes.pz][axis];
    for (let i = Math.max(0, batch.lead - 2), touched = -Infinity; i < batch.length; i++) {
      if (atWall(plane[i], wall)) touched = i;
      if (i >= batch.lead && i - touched < BOUNCE_TICKS)
        note(i, gainAt(batch, plane, axis, i) / BOUNCE_TICKS - fall, 'its move at a wall needs');
    }
  });
  return finding;
}

/** How much longer the step into sample `i` is than those before it and the declared pushes. */
function gainAt(
  { planes, limits: { scene } }: Batch,
  plane: Int32Array,
  axis: number,
  i: number,
): number {
  const spawned = [planes.vx, planes.vy, planes.vz][axis][0] / FINE;
  const stepInto = (k: number): number => Math.abs(k > 0 ? plane[k] - plane[k - 1] : spawned);
  let gain = stepInto(i) - Math.max(stepInto(i - 1), stepInto(i - 2));
  for (let k = i; scene && k > Math.max(0, i - BOUNCE_TICKS); k--) {
    const pushOf = (field: number): number => Math.abs(scene.pushes[field * lengthOf(scene) + k]);
    gain -= pushOf(axis) + pushOf(3 + axis) / FINE;
  }
  return gain;
}
