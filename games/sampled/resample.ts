import { add, scale, subtract, ZERO, type Vector } from '../race/physics/vector.js';

/** Recorded movement, from its first sample: that is at time 0, and at the origin. */
export interface Trajectory {
  /** Strictly increasing. */
  times: number[];
  positions: Vector[];
}

/**
 * The position at each tick, up to `maxTicks` or the end of the trajectory. Smoothing would shorten
 * the gaps that end at `leaps` until they could be flown, so there the path jumps by what it lacks.
 */
export function resample(
  trajectory: Trajectory,
  tickRate: number,
  maxTicks: number,
  leaps: Iterable<number> = [],
): Vector[] {
  const { times, positions } = trajectory;
  const path = smoothed(thinned(trajectory, tickRate), tickRate, maxTicks);
  for (const time of leaps) {
    const end = times.indexOf(time);
    const [from, to] = [times[end - 1], time].map((seconds) =>
      Math.ceil(seconds * tickRate - 1e-6),
    );
    if (to >= path.length) continue;
    const crossed = subtract(positions[end], positions[end - 1]);
    const lacking = subtract(crossed, subtract(path[to], path[from]));
    for (let tick = to; tick < path.length; tick++) path[tick] = add(path[tick], lacking);
  }
  return path;
}

/** Drops a sample that is very soon after the last, since a little noise between them is a great speed. */
function thinned({ times, positions }: Trajectory, tickRate: number): Trajectory {
  const least = 0.75 * Math.min(1 / tickRate, times[times.length - 1] / (times.length - 1));
  let kept = -Infinity;
  const keeps = times.map((time) => time - kept >= least && ((kept = time), true));
  if (keeps.lastIndexOf(true) === 0) return { times, positions };
  return {
    times: times.filter((_, i) => keeps[i]),
    positions: positions.filter((_, i) => keeps[i]),
  };
}

/**
 * Straight lines between samples would make corners that nobody flew. Instead the velocity runs
 * linearly from the middle of one interval to the middle of the next, so the acceleration is always
 * a second divided difference of the samples, and never overstates the true one.
 */
function smoothed({ times, positions }: Trajectory, tickRate: number, maxTicks: number): Vector[] {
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
