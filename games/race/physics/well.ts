import type { Body, Push } from './body.js';
import { bearing, widest } from './contact.js';
import { bitsOver, clamp, FINE_METRE, mulQ15, scaleQ15, shrink } from './fixed.js';

/** The strongest pull at a well's surface: one metre per tick². */
export const MAX_PULL = FINE_METRE;
export const MAX_WELLS = 16;

const FAR = 0x7fffffff;

/**
 * Adds a tick of a point mass's gravity. `pull` is its strength at the well's radius, from where it
 * falls with the square of the distance. Further in it grows no more.
 */
export function attract(push: Push, own: Body, well: Body, pull: number): void {
  const dx = clamp((well.px - own.px) | 0, FAR);
  const dy = clamp((well.py - own.py) | 0, FAR);
  const dz = clamp((well.pz - own.pz) | 0, FAR);
  if (widest(dx, dy, dz) === 0) return;
  const { nx, ny, nz, size, shift } = bearing(dx, dy, dz);
  // Radius over distance is `ratio` / 2^(14 + further). Both are kept to 14 bits, however far it is.
  const radiusShift = bitsOver(well.radius, 14);
  const ratio = ((shrink(well.radius, radiusShift) << 14) / size) | 0;
  const further = shift - radiusShift;
  let strength = pull;
  if (further >= -1) {
    const squared = mulQ15(mulQ15(pull << 4, ratio), ratio);
    strength = Math.min(pull, squared >> Math.min(31, 2 * further + 2));
  }
  push.vx = (push.vx + scaleQ15(strength, nx)) | 0;
  push.vy = (push.vy + scaleQ15(strength, ny)) | 0;
  push.vz = (push.vz + scaleQ15(strength, nz)) | 0;
}
