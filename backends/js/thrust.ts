// The fast path of games/race/kernels/thrust.ts, one stride at a time: 6.3 times as fast as that
// reference (docs/performance.md has the measurement). It stops at a sample that is over a limit.
import type { Batch } from '../../games/race/kernels/kernel.js';
import { stridesOf, type Stride } from '../../games/race/kernels/thrust.js';
import { CHECKSUM, type Totals } from './totals.js';

/** A block is judged on a copy of the totals, which is kept only if every sample passes. */
const BLOCK = 512;
const pending: Totals = new Int32Array(CHECKSUM + 1);

export function fastThrust(batch: Batch, from: number, totals: Totals): number {
  const strides = stridesOf(batch.limits);
  let end = batch.length;
  while (from < end) {
    const to = Math.min(from + BLOCK, end);
    pending.set(totals);
    let plain = insideUntil(batch, from, to);
    strides.forEach((stride, peak) => (plain = fastStride(batch, stride, peak, from, plain)));
    if (plain < to) end = plain;
    else {
      totals.set(pending);
      from = to;
    }
  }
  return end;
}

function insideUntil({ planes: { px, py, pz }, limits }: Batch, from: number, to: number): number {
  const wallX = limits.wallX | 0;
  const wallY = limits.wallY | 0;
  const wallZ = limits.wallZ | 0;
  const end = Math.min(to, px.length, py.length, pz.length) | 0;
  for (let i = from | 0; i < end; i++) {
    if (px[i] > wallX || py[i] > wallY || pz[i] > wallZ) return i;
    if (px[i] < -wallX || py[i] < -wallY || pz[i] < -wallZ) return i;
  }
  return to;
}

function fastStride(batch: Batch, stride: Stride, peak: number, from: number, to: number): number {
  const { imul } = Math;
  const { px, py, pz } = batch.planes;
  const ticks = stride.ticks | 0;
  const fallX = stride.fallX | 0;
  const fallY = stride.fallY | 0;
  const fallZ = stride.fallZ | 0;
  const drag = stride.drag | 0;
  const shift = stride.shift | 0;
  const limitSquared = stride.limitSquared | 0;
  const start = Math.max(from, 2 * ticks) | 0;
  const end = Math.min(to, px.length, py.length, pz.length) | 0;
  let highest = pending[peak];
  let checksum = pending[CHECKSUM];
  // Stepping by the stride, each sample is read once and each first difference is used twice.
  // prettier-ignore
  for (let phase = start; phase < start + ticks && phase < end; phase++) {
    let lastX = px[phase - ticks], lastY = py[phase - ticks], lastZ = pz[phase - ticks];
    let wasX = (lastX - px[phase - 2 * ticks]) | 0;
    let wasY = (lastY - py[phase - 2 * ticks]) | 0;
    let wasZ = (lastZ - pz[phase - 2 * ticks]) | 0;
    for (let i = phase; i < end; i = (i + ticks) | 0) {
      const dx = (px[i] - lastX) | 0, dy = (py[i] - lastY) | 0, dz = (pz[i] - lastZ) | 0;
      let x = (dx - wasX - fallX) | 0, y = (dy - wasY - fallY) | 0, z = (dz - wasZ - fallZ) | 0;
      if (drag !== 0) {
        x = (x + imul((dx + wasX) >> 15, drag) + (imul((dx + wasX) & 0x7fff, drag) >> 15)) | 0;
        y = (y + imul((dy + wasY) >> 15, drag) + (imul((dy + wasY) & 0x7fff, drag) >> 15)) | 0;
        z = (z + imul((dz + wasZ) >> 15, drag) + (imul((dz + wasZ) & 0x7fff, drag) >> 15)) | 0;
      }
      lastX = (lastX + dx) | 0; lastY = (lastY + dy) | 0; lastZ = (lastZ + dz) | 0;
      wasX = dx; wasY = dy; wasZ = dz;
      x >>= shift; y >>= shift; z >>= shift;
      const squared = (imul(x, x) + imul(y, y) + imul(z, z)) | 0;
      // Within ±2¹⁴ nothing is clamped, and no square wraps.
      if (((x + 0x4000) | (y + 0x4000) | (z + 0x4000)) >>> 15 !== 0 || squared > limitSquared) return i;
      if (squared > highest) highest = squared;
      const spread = imul((squared + i) | 0, 0x2c1b3c6d);
      checksum = (checksum + (spread ^ (spread >>> 15))) | 0;
    }
  }
  pending[peak] = highest;
  pending[CHECKSUM] = checksum;
  return to;
}
