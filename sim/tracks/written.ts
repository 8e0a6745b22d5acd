// Other people's files are put on the match's ticks, and flown under the scenario's limits.
import { RANGES, trackLimits } from '../../games/race/physics/limits.js';
import { add, length, scale, subtract, type Vector } from '../../games/race/physics/vector.js';
import { resample, type Trajectory } from '../../games/sampled/resample.js';
import { TrackFlight } from '../../games/sampled/track-flight.js';
import { InputError, quoted } from '../../io/input-error.js';
import { Gauge } from '../../logs/check/gauge.js';
import { readTracks, type ReadOptions } from '../../logs/text/read.js';
import type { RaceScenario } from '../scenario/schema.js';
import type { Remarks, Route } from './route.js';

const SPACINGS_S = [0, 0.025, 0.1, 0.4];
const REACH = RANGES.bounds.max / 2 - 1;
const KEYS: Record<string, string> = {
  columns: 'tracks.columns',
  timeUnit: 'tracks.time_unit',
  lengthUnit: 'tracks.length_unit',
  tickRate: 'tracks.tick_rate',
  encoding: 'tracks.encoding',
};

/** A route for each of the file's players, made only when it is asked for. */
export async function writtenRoutes(
  source: string,
  scenario: RaceScenario,
  ticks: number,
  remarks: Remarks,
): Promise<(() => Route)[]> {
  const { columns, time_unit, length_unit, tick_rate, encoding, up } = scenario.tracks!;
  const options: ReadOptions = {
    columns,
    timeUnit: time_unit,
    lengthUnit: length_unit,
    tickRate: tick_rate,
    encoding,
    optionName: (option) => KEYS[option] ?? option,
  };
  // Past the match's end, samples still shape its last ticks, and show how a gap was left.
  const wantedS = ticks / scenario.game.tick_rate + 1;
  const players: (Trajectory & { id?: string; flat: boolean })[] = [];
  const reading = await readTracks(source, options, ({ id, flat }) => {
    const [times, positions]: [number[], Vector[]] = [[], []];
    players.push({ id, flat, times, positions });
    let origin: Vector | undefined;
    return {
      add(seconds, x, y, z) {
        if ((times.at(-2) ?? 0) > wantedS) return;
        const position: Vector = up === 'y' ? [x, -z, y] : [x, y, z];
        times.push(seconds);
        positions.push(subtract(position, (origin ??= position)));
      },
    };
  });
  remarks.assumptions.push(...reading.assumptions.map((text) => `${source}: ${text}`));
  remarks.warnings.push(...reading.warnings);

  const usable = players.filter(({ times }) => times.length >= 3);
  if (usable.length === 0) throw new InputError({ source }, 'a track needs three samples or more');
  if (usable.length < players.length) {
    remarks.warnings.push(
      `${source}: ${players.length - usable.length} of its players have fewer than three samples, and are left out`,
    );
  }
  if (usable[0].flat && length(scenario.physics.gravity) > 0) {
    remarks.warnings.push(
      `${source}: it is in 2D, and staying level against physics.gravity counts as thrust; set that to [0, 0, 0]`,
    );
  }
  return usable.map((player) => () => {
    const name = player.id === undefined ? source : `${source}, player ${quoted(player.id)}`;
    return routeOf(name, player, scenario, ticks, remarks);
  });
}

function routeOf(
  name: string,
  trajectory: Trajectory,
  scenario: RaceScenario,
  ticks: number,
  { warnings }: Remarks,
): Route {
  const { max_accel: maxAccel, tolerance } = scenario.tracks!;
  const { physics, game } = scenario;
  const gauge = new Gauge({ maxAccel, tolerance }, { gravity: physics.gravity });
  trajectory.times.forEach((time, i) => gauge.add(time, ...trajectory.positions[i]));
  const path = resample(trajectory, game.tick_rate, ticks, gauge.impossibleGaps);
  if (path.length < 2)
    throw new InputError({ source: name }, 'this track is shorter than one tick');
  if (!path.every((position) => position.every((metres) => Math.abs(metres) <= REACH))) {
    throw new InputError(
      { source: name },
      `this track goes more than ${REACH} m from its start; give positions in metres, or fly less of it`,
    );
  }
  const cheatsAt = (tick: number): boolean => breaksLimits(path, tick, scenario);
  const violation = gauge.accel.violations.at(0);
  const cheats = path.some((_, tick) => tick > 0 && cheatsAt(tick));
  if (violation && !cheats && violation.fromS * game.tick_rate < path.length) {
    warnings.push(
      `${name}: its samples break tracks.max_accel at ${+violation.fromS.toFixed(3)} s, but not once they are put on ticks, so no referee can see it; \`check\` judges every sample`,
    );
  }
  if (!violation && cheats) {
    warnings.push(
      `${name}: its samples keep to tracks.max_accel, but not once they are put on ticks, as happens where times are rounded; raise tracks.tolerance`,
    );
  }
  const limits = trackLimits({ ...physics, tickRate: game.tick_rate }, maxAccel, tolerance);
  const flight = new TrackFlight(path, limits);
  return {
    name,
    limits,
    track: flight.track,
    cheatsAt,
    fly: (replayed) => ({
      advance(from, tick) {
        replayed(tick);
        return flight.advance(from, tick);
      },
    }),
  };
}

/** The harness's own test, in floating point: the truth about a track must not come from a kernel. */
function breaksLimits(
  path: readonly Vector[],
  tick: number,
  { tracks, game, physics }: RaceScenario,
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
