import { Box3, Group, Sphere, Vector3 } from 'three';
import type { Explanation } from '../../api.js';
import { COLOUR } from './palette.js';
import { Strokes } from './strokes.js';

export type Segment = NonNullable<Explanation['segment']>;

const LEAD_TICKS = 6;
const GAP = COLOUR.convicted.clone().multiplyScalar(0.22);

/** The first tick that is known to be bad. A vote may name a later one, at a checkpoint. */
export function onsetOf({ strayed_tick, first_bad_tick }: Segment): number | null {
  return first_bad_tick === null ? null : Math.min(strayed_tick ?? Infinity, first_bad_tick);
}

/** For each claimed point: how far it is from the lawful one, or with none, from where the two before it point. */
export function straysOf({ claimed, lawful }: Segment): number[] {
  const due =
    lawful ??
    claimed.map((point, i) =>
      i < 2 ? point : point.map((_, axis) => 2 * claimed[i - 1][axis] - claimed[i - 2][axis]),
    );
  return due
    .slice(0, claimed.length)
    .map((point, i) => Math.hypot(...point.map((value, axis) => value - claimed[i][axis])));
}

/** A segment's claimed path, solid, beside the dashed one that the rules give. */
export class SegmentPaths extends Group {
  readonly claimed: Vector3[];
  readonly lawful: Vector3[];
  readonly bounds: Sphere;
  /** The far end of a line that points at the first bad tick. */
  readonly flag?: Vector3;

  constructor(readonly segment: Segment) {
    super();
    this.claimed = segment.claimed.map((point) => new Vector3(...point));
    this.lawful = (segment.lawful ?? []).map((point) => new Vector3(...point));
    // The paths coincide until the first bad tick, so the camera frames little of that part.
    const bad = (onsetOf(segment) ?? segment.first_tick) - segment.first_tick;
    const from = Math.max(0, Math.min(bad, this.claimed.length - 1) - LEAD_TICKS);
    // A jump is all there at once, and beside the rest of the path it could be too small to see.
    const strays = straysOf(segment);
    const isJump = onsetOf(segment) !== null && strays[bad] > Math.max(...strays) / 2;
    const to = isJump ? bad + LEAD_TICKS + 1 : undefined;
    this.bounds = new Box3()
      .setFromPoints([...this.claimed.slice(from, to), ...this.lawful.slice(from, to)])
      .getBoundingSphere(new Sphere());

    const stroke = (linewidth: number) =>
      new Strokes(this.claimed.length + 1, { linewidth, depthTest: false });
    const [gaps, claimed, lawful] = [stroke(1), stroke(4), stroke(2.5)];
    const colour = segment.first_bad_tick === null ? COLOUR.clear : COLOUR.convicted;
    this.claimed.forEach((point, i) => {
      if (i > 0)
        claimed.put(this.claimed[i - 1], point, isJump && i === bad ? COLOUR.suspected : colour);
      if (!this.lawful[i]) return;
      if (i % 2) lawful.put(this.lawful[i - 1], this.lawful[i], COLOUR.plain);
      else gaps.put(point, this.lawful[i], GAP);
    });
    const culprit = segment.first_bad_tick === null ? undefined : this.claimed[bad];
    if (culprit) {
      this.flag = culprit.clone().setZ(culprit.z - 0.3 * this.bounds.radius);
      gaps.put(culprit, this.flag, COLOUR.suspected);
    }
    this.add(gaps, claimed, lawful);
    this.children.forEach((part, i) => (part.renderOrder = 1 + i));
  }

  /** The compass bearing from which the paths are seen side on, in radians. */
  get bearing(): number {
    const span = new Vector3().subVectors(this.claimed.at(-1)!, this.claimed[0]);
    return Math.atan2(span.y, span.x) + Math.PI / 2;
  }

  release(): void {
    this.removeFromParent();
    for (const part of this.children as Strokes[]) {
      part.geometry.dispose();
      part.material.dispose();
    }
  }
}
