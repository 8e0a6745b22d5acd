import type { Flight } from '../physics/flight.js';
import { RANGES } from '../physics/limits.js';
import { add, length, scale, subtract, type Vector } from '../physics/vector.js';
import { InputError } from '../trace/input.js';
import { resample } from '../trace/resample.js';
import { readTum } from '../trace/tum.js';
import type { Scenario } from './scenario/schema.js';

const SPACINGS_S = [0, 0.025, 0.1, 0.4];

/** Each of the scenario's tracks, as a position for every tick that will be flown. */
export function readPaths({ tracks, game }: Scenario, ticks: number): Vector[][] | undefined {
  const reach = RANGES.bounds.max / 2 - 1;
  return tracks?.files.map((source) => {
    const path = resample(readTum(source), game.tick_rate, ticks);
    if (path.length < 2) throw new InputError({ source }, 'this track is shorter than one tick');
    if (!path.every((position) => position.every((metres) => Math.abs(metres) <= reach))) {
      throw new InputError(
        { source },
        `this track goes more than ${reach} m from its start; give positions in metres, or fly less of it`,
      );
    }
    return path;
  });
}

/** Tells `broke` of each tick at which the recording itself breaks the scenario's limits. */
export function watchedTrack(
  flight: Flight,
  path: readonly Vector[],
  scenario: Scenario,
  broke: (tick: number) => void,
): Flight {
  return {
    advance(from, tick) {
      if (breaksLimits(path, tick, scenario)) broke(tick);
      return flight.advance(from, tick);
    },
  };
}

/** The harness's own test, in floating point: the truth about a track must not come from a kernel. */
function breaksLimits(
  path: readonly Vector[],
  tick: number,
  { tracks, game, physics }: Scenario,
): boolean {
  const { max_accel: most, tolerance } = tracks!;
  if (
    subtract(path[tick], path[tick - 1]).some(
      (metres) => Math.abs(metres) > RANGES.maxMetresPerTick,
    )
  )
    return true;
  return SPACINGS_S.some((spacing) => {
    const ticks = Math.max(1, Math.round(spacing * game.tick_rate));
    if (tick < 2 * ticks) return false;
    const squared = (ticks / game.tick_rate) ** 2;
    const bend = subtract(add(path[tick], path[tick - 2 * ticks]), scale(path[tick - ticks], 2));
    return length(subtract(bend, scale(physics.gravity, squared))) > most * squared + 4 * tolerance;
  });
}
