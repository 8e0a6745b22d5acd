// The fast path of games/race/kernels/replay.ts, with the ship in local variables: 4.4 times as
// fast as that reference (docs/performance.md has the measurement). It stops at a sample that is not
// exactly one step in open space.
import type { Batch } from '../../games/race/kernels/kernel.js';
import { CHECKSUM, type Totals } from './totals.js';

/** The lowest bit of each throttle. */
const ONES = 0b000001_000001_000001_000001_000001;

export function fastReplay(batch: Batch, from: number, totals: Totals): number {
  const { imul } = Math;
  const { px, py, pz, vx, vy, vz, qw, qx, qy, qz, pitchSpin, yawSpin, controls } = batch.planes;
  const { wallX, wallY, wallZ, gravityX, gravityY, gravityZ, drag } = batch.limits;
  const { topSpeed, engine, bow, topSpin } = batch.limits;
  const length = batch.length | 0;

  // prettier-ignore
  for (let i = from | 0; i < length; i++) {
    const h = (i - 1) | 0, c = controls[i];
    const w0 = qw[h], x0 = qx[h], y0 = qy[h], z0 = qz[h];

    const noseX = (imul(w0, w0) + imul(x0, x0) - imul(y0, y0) - imul(z0, z0)) >> 15;
    const noseY = (imul(x0, y0) + imul(w0, z0)) >> 14;
    const noseZ = (imul(x0, z0) - imul(w0, y0)) >> 14;
    const thrust = imul(engine, c & 63) >> 5, high = thrust >> 15, low = thrust & 0x7fff;
    let u = (vx[h] + (gravityX | 0) + imul(high, noseX) + (imul(low, noseX) >> 15)) | 0;
    let v = (vy[h] + (gravityY | 0) + imul(high, noseY) + (imul(low, noseY) >> 15)) | 0;
    let s = (vz[h] + (gravityZ | 0) + imul(high, noseZ) + (imul(low, noseZ) >> 15)) | 0;
    if (drag !== 0) {
      u = (u - ((imul(vx[h] >> 15, drag) + (imul(vx[h] & 0x7fff, drag) >> 15)) >> 3)) | 0;
      v = (v - ((imul(vy[h] >> 15, drag) + (imul(vy[h] & 0x7fff, drag) >> 15)) >> 3)) | 0;
      s = (s - ((imul(vz[h] >> 15, drag) + (imul(vz[h] & 0x7fff, drag) >> 15)) >> 3)) | 0;
    }
    const east = (px[h] + ((u + 128) >> 8)) | 0;
    const north = (py[h] + ((v + 128) >> 8)) | 0;
    const up = (pz[h] + ((s + 128) >> 8)) | 0;
    const moved = (east ^ px[i]) | (north ^ py[i]) | (up ^ pz[i]) | (u ^ vx[i]) | (v ^ vy[i]) | (s ^ vz[i]);

    let pitch = (pitchSpin[h] + (imul(bow, ((c >> 12) & 63) - ((c >> 6) & 63)) >> 5)) | 0;
    let yaw = (yawSpin[h] + (imul(bow, ((c >> 18) & 63) - ((c >> 24) & 63)) >> 5)) | 0;
    pitch = pitch > topSpin ? topSpin | 0 : pitch < -topSpin ? -topSpin | 0 : pitch;
    yaw = yaw > topSpin ? topSpin | 0 : yaw < -topSpin ? -topSpin | 0 : yaw;
    const a = (pitch + 128) >> 8, b = (yaw + 128) >> 8;
    let w = (w0 - ((imul(y0, a) + imul(z0, b) + 0x8000) >> 16)) | 0;
    let x = (x0 + ((imul(y0, b) - imul(z0, a) + 0x8000) >> 16)) | 0;
    let y = (y0 + ((imul(w0, a) - imul(x0, b) + 0x8000) >> 16)) | 0;
    let z = (z0 + ((imul(w0, b) + imul(x0, a) + 0x8000) >> 16)) | 0;
    const norm = (imul(w, w) + imul(x, x) + imul(y, y) + imul(z, z)) | 0;
    const excess = (norm - (1 << 30)) >> 15;
    w = (w - ((imul(w, excess) + 0x8000) >> 16)) | 0;
    x = (x - ((imul(x, excess) + 0x8000) >> 16)) | 0;
    y = (y - ((imul(y, excess) + 0x8000) >> 16)) | 0;
    z = (z - ((imul(z, excess) + 0x8000) >> 16)) | 0;
    const turned = (w ^ qw[i]) | (x ^ qx[i]) | (y ^ qy[i]) | (z ^ qz[i]) | (pitch ^ pitchSpin[i]) | (yaw ^ yawSpin[i]);

    w >>= 1; x >>= 1; y >>= 1; z >>= 1;
    const stretch = (imul(w, w) + imul(x, x) + imul(y, y) + imul(z, z) - (1 << 28)) | 0;
    const pastFull = c & ((((c & (31 * ONES)) + 31 * ONES) & (32 * ONES)) | (-1 << 30));
    const plain =
      (moved | turned | pastFull) === 0 &&
      east < wallX && east > -wallX && north < wallY && north > -wallY && up < wallZ && up > -wallZ &&
      u <= topSpeed && u >= -topSpeed && v <= topSpeed && v >= -topSpeed && s <= topSpeed && s >= -topSpeed &&
      (w + 20_000) >>> 0 <= 40_000 && (x + 20_000) >>> 0 <= 40_000 &&
      (y + 20_000) >>> 0 <= 40_000 && (z + 20_000) >>> 0 <= 40_000 &&
      (stretch + (1 << 21)) >>> 0 <= 1 << 22;
    if (!plain) return i;
    const spread = imul((noseX ^ (noseY << 8) ^ (noseZ << 16) ^ norm) + i, 0x2c1b3c6d);
    totals[CHECKSUM] += spread ^ (spread >>> 15);
  }
  return length;
}
