import { add, scale, subtract, ZERO, type Vector } from '../physics/vector.js';
import type { Recording } from './tum.js';

/**
 * The position at each tick, up to `maxTicks` or the end of the recording.
 *
 * Straight lines between samples would make corners that nobody flew. Instead the velocity runs
 * linearly from the middle of one interval to the middle of the next, so the acceleration is always
 * a second divided difference of the recording, and never overstates the true one.
 */
export function resample(
  { times, positions }: Recording,
  tickRate: number,
  maxTicks: number,
): Vector[] {
  const last = times.length - 1;
  const slope = (i: number): Vector =>
    scale(subtract(positions[i + 1], positions[i]), 1 / (times[i + 1] - times[i]));
  const ticks = Math.min(maxTicks, Math.floor(times[last] * tickRate + 1e-6));
  const path: Vector[] = [];

  let [time, position, velocity] = [0, ZERO, slope(0)];
  for (let i = 0; path.length <= ticks; i++) {
    // Past the middle of the last interval, it coasts.
    const until = i < last ? (times[i] + times[i + 1]) / 2 : Infinity;
    const acceleration = i < last ? scale(subtract(slope(i), velocity), 1 / (until - time)) : ZERO;
    const after = (seconds: number): Vector =>
      add(position, add(scale(velocity, seconds), scale(acceleration, (seconds * seconds) / 2)));
    while (path.length <= ticks && path.length / tickRate <= until)
      path.push(after(path.length / tickRate - time));
    if (i < last) [time, position, velocity] = [until, after(until - time), slope(i)];
  }
  return path;
}
