// Our own recordings are flown sample for sample, under the limits that they were made with.
import { sourceOf } from '../../games/plug-ins/entries.js';
import { sampleAt } from '../../games/race/kernels/kernel.js';
import { sameShip, type Ship } from '../../games/race/physics/ship.js';
import { stepped } from '../../games/race/physics/step.js';
import { writeShips } from '../../games/race/samples.js';
import { InputError } from '../../io/input-error.js';
import { Recording } from '../../logs/recording/reader.js';
import type { RaceScenario } from '../scenario/schema.js';
import type { Route } from './route.js';

export function recordedRoute(
  source: string,
  { game, referees }: RaceScenario,
  ticks: number,
): Route {
  const { footer, batch } = Recording.with(source, (recording) => {
    const { footer } = recording;
    if (!footer.hull)
      return { footer, batch: recording.read(0, Math.min(ticks + 1, footer.samples)) };
    throw new InputError(
      { source },
      'this was flown among wells, asteroids or colliding ships, and a track cannot meet them again; ' +
        'judge it with `scrutineer check`, or record a scenario that has none',
    );
  });
  const { limits, kernels, cheats } = footer;
  if (footer.scores)
    throw new InputError({ source }, "this is a module's player; play its game, with game.module");
  const piloted = kernels.includes('replay');
  if (limits.tickRate !== game.tick_rate) {
    throw new InputError(
      { source },
      `this was recorded at ${limits.tickRate} ticks a second; set game.tick_rate to that`,
    );
  }
  if (!piloted && referees.kernels.some((entry) => sourceOf(entry) === 'replay')) {
    throw new InputError(
      { source },
      `this recording has no controls; set referees.kernels to [${kernels.join(', ')}]`,
    );
  }
  if (batch.length < 2) throw new InputError({ source }, 'this track is shorter than one tick');

  const cheating = new Uint8Array(batch.length);
  for (const [first, last] of cheats) cheating.fill(1, first, last + 1);
  const at = (tick: number): Ship => sampleAt(batch.planes, tick);
  return {
    name: source,
    limits,
    track: { ticks: batch.length - 1, vx: 0, vy: 0, vz: 0, start: writeShips([at(0)]) },
    cheatsAt: (tick) => cheating[tick] === 1,
    cheatsLater: cheats.some(([first]) => first >= batch.length),
    fly: (replayed) => ({
      advance(from, tick) {
        const [before, ship] = [at(tick - 1), at(tick)];
        // Once a cheat of this match has moved it off its path, the recorded controls fly it from there.
        if (piloted && !sameShip(from, before)) return stepped(from, ship.controls, limits);
        replayed(tick);
        const [dx, dy, dz] = [from.px - before.px, from.py - before.py, from.pz - before.pz];
        return { ...ship, px: (ship.px + dx) | 0, py: (ship.py + dy) | 0, pz: (ship.pz + dz) | 0 };
      },
    }),
  };
}
