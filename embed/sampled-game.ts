// Sampled movement under `attach`: the game hands over positions, and kernels judge them.
import { z } from 'zod';
import { kernelFile, loadKernel } from '#kernels';
import {
  isModule,
  kernelEntry,
  resolveKernels,
  sourceOf,
  type KernelEntry,
} from '../games/plug-ins/entries.js';
import { loadKernels } from '../games/plug-ins/load-entries.js';
import type { AnyKernelModule } from '../games/plug-ins/module.js';
import { encodeEntrant, gameIdOf } from '../games/race/charter.js';
import { KERNELS } from '../games/race/kernels/registry.js';
import { RACE_LIMITS } from '../games/race/limits.js';
import { raceMovementIn } from '../games/race/movement.js';
import { RaceMover } from '../games/race/mover.js';
import { clamp, FINE_BITS, RADIAN } from '../games/race/physics/fixed.js';
import { RANGES, RangesError, trackLimits, type Limits } from '../games/race/physics/limits.js';
import { shipAt, type Ship } from '../games/race/physics/ship.js';
import { ZERO } from '../games/race/physics/vector.js';
import type { RaceMatch } from '../games/race/race.js';
import { maskOf, readShips, writeShips } from '../games/race/samples.js';
import { QueuedFlight } from '../games/sampled/queued-flight.js';
import { STATE_FIELDS, stateOf, stateParts, withState } from '../games/sampled/state.js';
import { parseUserValue } from '../games/user-value.js';
import { InputError, quoted } from '../io/input-error.js';
import { ACCELERATION, keys, LENGTH, list, quantity, vector } from '../io/values.js';
import type { Rules } from '../protocol/generated/wire.js';
import { Schedule } from '../protocol/schedule.js';
import type { OwnGame, OwnPlayer, Tell } from './own-game.js';

const most = RANGES.maxAcceleration;
/** The keys of `rules` that only sampled movement has. */
export const SAMPLED_RULES = {
  kernels: z.unknown().optional(),
  maxAccel: quantity(ACCELERATION, { min: 0.01, max: most }).optional(),
  gravity: vector(ACCELERATION, { min: -most, max: most }).default([0, 0, 0]),
  tolerance: quantity(LENGTH, RANGES.tolerance).default(0.001),
};
type SampledRules = z.output<z.ZodObject<typeof SAMPLED_RULES>>;

const kernelList = z.object({
  kernels: list(kernelEntry, RACE_LIMITS.kernels).prefault(['thrust', 'reach']),
});

export function refusal(key: string, problem: string): InputError {
  return new InputError({ source: 'rules' }, `${key}: ${problem}`);
}

/** A player's `start`. Throws an InputError. */
export function startOf(player: unknown, source: string, tickRate: number): Ship {
  const start = keys(stateParts(tickRate)).partial({ velocity: true, orientation: true });
  const given = parseUserValue(z.object({ start }, 'this takes { id, start }'), player, source);
  const { position, velocity, orientation = [0, 0, 0, 1] } = given.start;
  return withState(shipAt(ZERO), { position, velocity, orientation }, tickRate);
}

/** Runs the plug-ins that the rules name. Throws an InputError. */
export async function sampledGame(
  given: SampledRules,
  rules: Rules,
  starts: readonly Ship[],
): Promise<OwnGame> {
  const objects = new Map<string, AnyKernelModule>();
  const named = {
    kernels: Array.isArray(given.kernels)
      ? given.kernels.map((entry) => withName(entry, objects))
      : given.kernels,
  };
  const entries = resolveKernels(parseUserValue(kernelList, named, 'rules').kernels, {
    playEpochs: new Schedule(rules).playEpochs,
    surroundings: false,
    controls: true,
    file: (i, module) =>
      objects.has(module)
        ? module
        : kernelFile(module, (problem) => refusal(`kernels.${i}.module`, problem)),
    error: (problem, i) => refusal(i === undefined ? 'kernels' : `kernels.${i}`, problem),
  });
  const limits = limitsOf(given, rules.tickRate, entries);
  const { ids: kernels, plugIns } = await loadKernels(entries, [limits], true, (module) =>
    loadKernel(objects.get(module) ?? module),
  );
  const blind = kernels.find(({ name, options }) => {
    const plugIn = plugIns.find((loaded) => loaded.name === name);
    return plugIn
      ? plugIn.kernel(options).fields.includes('controls')
      : name === KERNELS.replay.name;
  });
  if (blind) {
    const problem = `${quoted(blind.name)} reads the controls of a ship, and your game sends none`;
    throw refusal('kernels', problem);
  }
  const entrants = starts.map((start) => ({
    limits,
    track: { ticks: rules.ticks, vx: 0, vy: 0, vz: 0, start: writeShips([start]) },
  }));
  return {
    id: gameIdOf({ kernels, shownFields: maskOf(STATE_FIELDS) }, entrants),
    data: entrants.map(encodeEntrant),
    code: { plugIns },
    compared: {
      'other players or starts': starts,
      'other kernels, or versions or options of them': kernels.map((id) => ({
        ...id,
        hash: [...id.hash],
      })),
      'other rules': limits,
    },
    join: (match, self) => sampledPlayer(match as RaceMatch, self),
  };
}

/** An entry holds a path, so one whose module is an object gets a name for it instead. */
function withName(given: unknown, objects: Map<string, AnyKernelModule>): unknown {
  const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
  const entry = isObject(given) && 'judge' in given ? { module: given } : given;
  if (!isObject(entry) || !('module' in entry) || !isObject(entry.module)) return entry;
  const name = `object ${objects.size}`;
  objects.set(name, entry.module as AnyKernelModule);
  return { ...entry, module: name };
}

function limitsOf(
  { maxAccel, gravity, tolerance }: SampledRules,
  tickRate: number,
  kernels: readonly KernelEntry[],
): Limits {
  const builtIn = kernels.find((entry) => !isModule(entry));
  if (builtIn && maxAccel === undefined) {
    throw refusal(
      'maxAccel',
      `the kernel ${quoted(sourceOf(builtIn))} needs the most that a player can accelerate, in m/s²`,
    );
  }
  try {
    // Half a turn in a tick allows any turn: how fast a player turns is the game's affair.
    const topSpin = Math.round(Math.PI * RADIAN);
    return { ...trackLimits({ gravity, tickRate }, maxAccel ?? 1, tolerance), topSpin };
  } catch (error) {
    if (!(error instanceof RangesError)) throw error;
    throw refusal(error.subject === 'gravity' ? 'gravity' : 'maxAccel', error.message);
  }
}

function sampledPlayer(match: RaceMatch, self: number): OwnPlayer {
  const { tickRate } = match.rules;
  const flight = new QueuedFlight(match.game.spawn(self));
  const { position, orientation } = stateParts(tickRate);
  // A whole State is welcome, but its velocity is not used.
  const shape = keys({
    position,
    orientation: orientation.optional(),
    velocity: z.unknown().optional(),
  });
  const see = (tick: number, ship: Ship, tell: Tell): void =>
    tell(tick, { state: stateOf(ship, tickRate) });
  return {
    handedBy: 'move',
    moverFor: (context) => new RaceMover(match, self, flight, context),
    get lastTick() {
      return flight.readyTick;
    },
    accept(state, source) {
      const from = flight.last;
      const { position, orientation } = parseUserValue(shape, state, source);
      const ship = withState(from, { position, orientation }, tickRate);
      // From the positions, as `reach` expects: a game's own velocity depends on how it integrates.
      const speed = (step: number): number =>
        clamp(step * (1 << FINE_BITS), match.game.limitsOf(self).topSpeed);
      ship.vx = speed(ship.px - from.px);
      ship.vy = speed(ship.py - from.py);
      ship.vz = speed(ship.pz - from.pz);
      return () => flight.add(ship);
    },
    seeUpdate: (tick, state, tell) => see(tick, readShips(state)[0], tell),
    seeSegment(segment, _everyTick, tell) {
      const { flown, firstTick } = raceMovementIn(segment);
      flown.forEach((ship, i) => see(firstTick + i, ship, tell));
    },
  };
}
