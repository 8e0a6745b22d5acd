import { touch } from './physics/contact.js';
import { passageAt } from './physics/scene.js';
import type { Envelope } from '../../protocol/envelope.js';
import type { Surroundings } from './surroundings.js';
import { poseIn } from './segment-scene.js';
import type { Segment } from '../../protocol/segment.js';

/** Whether the segment flies through one of `others` without citing it. A lost packet would do that too. */
export function omitsAny(
  surroundings: Surroundings,
  { envelope: { author }, samples, cited, baseTick }: Segment,
  others: readonly Envelope[],
): boolean {
  const { radius, mass } = surroundings.hulls[author];
  const phantoms = others
    .filter((other) => other.author !== author && !cited.some((one) => one.author === other.author))
    .map((other) => surroundings.phantom(other, author));
  for (let i = samples.lead; i < samples.length && phantoms.length > 0; i++) {
    const { px, py, pz, vx, vy, vz } = poseIn(samples, i - 1);
    const own = { px, py, pz, vx, vy, vz, radius, mass };
    if (phantoms.some((one) => touch(own, passageAt(one, baseTick + i), one.side))) return true;
  }
  return false;
}
