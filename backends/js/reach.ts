// The fast path of games/race/kernels/reach.ts, with the ship in local variables: 3.9 times as fast
// as that reference (docs/performance.md has the measurement). It stops at a sample that strays far,
// touches a wall or is illegal.
import type { Batch } from '../../games/race/kernels/kernel.js';
import { spheresOf } from '../../games/race/kernels/reach.js';
import { CHECKSUM, type Totals } from './totals.js';

export function fastReach(batch: Batch, from: number, totals: Totals): number {
  const { imul } = Math;
  const { px, py, pz, vx, vy, vz, qw, qx, qy, qz } = batch.planes;
  const { wallX, wallY, wallZ, gravityX, gravityY, gravityZ, drag, topSpeed } = batch.limits;
  const [position, velocity, turn] = spheresOf(batch.limits);
  const length = batch.length | 0;

  // prettier-ignore
  for (let i = from | 0; i < length; i++) {
    const h = (i - 1) | 0;
    let u = (vx[h] + (gravityX | 0)) | 0, v = (vy[h] + (gravityY | 0)) | 0, s = (vz[h] + (gravityZ | 0)) | 0;
    if (drag !== 0) {
      u = (u - ((imul(vx[h] >> 15, drag) + (imul(vx[h] & 0x7fff, drag) >> 15)) >> 3)) | 0;
      v = (v - ((imul(vy[h] >> 15, drag) + (imul(vy[h] & 0x7fff, drag) >> 15)) >> 3)) | 0;
      s = (s - ((imul(vz[h] >> 15, drag) + (imul(vz[h] & 0x7fff, drag) >> 15)) >> 3)) | 0;
    }
    const east = (px[h] + ((u + 128) >> 8)) | 0;
    const north = (py[h] + ((v + 128) >> 8)) | 0;
    const up = (pz[h] + ((s + 128) >> 8)) | 0;
    const a = (px[i] - east) >> position.shift, b = (py[i] - north) >> position.shift, c = (pz[i] - up) >> position.shift;
    const d = (vx[i] - u) >> velocity.shift, e = (vy[i] - v) >> velocity.shift, f = (vz[i] - s) >> velocity.shift;
    const dw = (qw[i] - qw[h]) >> 1, dx = (qx[i] - qx[h]) >> 1, dy = (qy[i] - qy[h]) >> 1, dz = (qz[i] - qz[h]) >> 1;
    const w = qw[i] >> 1, x = qx[i] >> 1, y = qy[i] >> 1, z = qz[i] >> 1;

    const moved = (imul(a, a) + imul(b, b) + imul(c, c)) | 0;
    const pushed = (imul(d, d) + imul(e, e) + imul(f, f)) | 0;
    const turned = (imul(dw, dw) + imul(dx, dx) + imul(dy, dy) + imul(dz, dz)) | 0;
    const stretch = (imul(w, w) + imul(x, x) + imul(y, y) + imul(z, z) - (1 << 28)) | 0;
    // Within ±2¹⁴ nothing is clamped, and no square wraps.
    const span =
      (a + 0x4000) | (b + 0x4000) | (c + 0x4000) | (d + 0x4000) | (e + 0x4000) | (f + 0x4000) |
      (dw + 0x4000) | (dx + 0x4000) | (dy + 0x4000) | (dz + 0x4000) |
      (w + 0x4000) | (x + 0x4000) | (y + 0x4000) | (z + 0x4000);
    const plain =
      span >>> 15 === 0 && (stretch + (1 << 21)) >>> 0 <= 1 << 22 &&
      moved <= position.limitSquared && pushed <= velocity.limitSquared && turned <= turn.limitSquared &&
      east < wallX && east > -wallX && north < wallY && north > -wallY && up < wallZ && up > -wallZ &&
      px[i] < wallX && px[i] > -wallX && py[i] < wallY && py[i] > -wallY && pz[i] < wallZ && pz[i] > -wallZ &&
      vx[i] <= topSpeed && vx[i] >= -topSpeed && vy[i] <= topSpeed && vy[i] >= -topSpeed &&
      vz[i] <= topSpeed && vz[i] >= -topSpeed;
    if (!plain) return i;
    if (moved > totals[0]) totals[0] = moved;
    if (pushed > totals[1]) totals[1] = pushed;
    if (turned > totals[2]) totals[2] = turned;
    const spread = imul((moved ^ pushed ^ turned) + i, 0x2c1b3c6d);
    totals[CHECKSUM] += spread ^ (spread >>> 15);
  }
  return length;
}
