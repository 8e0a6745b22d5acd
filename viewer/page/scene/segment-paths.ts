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
    this.bounds = new Box3()
      .setFromPoints([...this.claimed.slice(from), ...this.lawful.slice(from)])
      .getBoundingSphere(new Sphere());

    const stroke = (linewidth: number) =>
      new Strokes(this.claimed.length + 1, { linewidth, depthTest: false });
    const [gaps, claimed, lawful] = [stroke(1), stroke(4), stroke(2.5)];
    const colour = segment.first_bad_tick === null ? COLOUR.clear : COLOUR.convicted;
    this.claimed.forEach((point, i) => {
      if (i > 0) claimed.put(this.claimed[i - 1], point, colour);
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
