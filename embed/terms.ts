// What the players of a match agree on before it: the rules, and who starts where.
import type { PeerId } from '@libp2p/interface';
import { peerIdFromString } from '@libp2p/peer-id';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import {
  isModule,
  kernelEntry,
  resolveKernels,
  sourceOf,
  type KernelEntry,
} from '../games/plug-ins/entries.js';
import { loadKernels } from '../games/plug-ins/load-entries.js';
import type { LoadedKernel } from '../games/plug-ins/load.js';
import type { KernelId } from '../games/race/generated/race.js';
import { KERNELS } from '../games/race/kernels/registry.js';
import { RACE_LIMITS } from '../games/race/limits.js';
import { RADIAN } from '../games/race/physics/fixed.js';
import { RANGES, RangesError, trackLimits, type Limits } from '../games/race/physics/limits.js';
import { shipAt, type Ship } from '../games/race/physics/ship.js';
import { ZERO, type Vector } from '../games/race/physics/vector.js';
import { parseUserValue, stateParts, withState, type State } from '../games/sampled/state.js';
import { commonRules, MAX_PEERS, resolveSettings, SETTINGS } from '../games/settings.js';
import { InputError, quoted } from '../io/input-error.js';
import { ACCELERATION, keys, LENGTH, list, quantity, vector } from '../io/values.js';
import { Cadence } from '../protocol/cadence.js';
import type { Rules } from '../protocol/generated/wire.js';
import { Schedule } from '../protocol/schedule.js';

type Epochs = { first_epoch?: number; last_epoch?: number };

/** In SI units. Every player must give the same. */
export interface MatchRules {
  duration: number;
  /** 40 if unset. */
  tickRate?: number;
  /** 1 s if unset. */
  epoch?: number;
  /** Updates a second. If unset, movement arrives once an epoch. */
  updateRate?: number;
  /** As a scenario's `referees.kernels`. `thrust` and `reach` if unset. */
  kernels?: readonly (
    string | (Epochs & { kernel: string }) | (Epochs & { module: string; options?: object })
  )[];
  /** The largest |acceleration − gravity|. `thrust` and `reach` need it. */
  maxAccel?: number;
  /** None if unset. */
  gravity?: Vector;
  /** The error of a position. 1 mm if unset. */
  tolerance?: number;
  seats?: number;
  hiddenSeats?: number;
  sampleRate?: number;
}

export interface Player {
  /** The peer id of its node. */
  id: PeerId | string;
  /** At tick 0. At rest and unturned, unless it says otherwise. */
  start: Pick<State, 'position'> & Partial<State>;
}

export interface Terms {
  /** Without the game. */
  rules: Rules;
  kernels: KernelId[];
  limits: Limits;
  cadence?: Cadence;
  updateRate: number;
  plugIns: LoadedKernel[];
  /** In the order of their ids, so that players may list each other in any. */
  roster: { id: PeerId; start: Ship }[];
}

const most = RANGES.maxAcceleration;
const rulesShape = keys({
  ...SETTINGS,
  duration: z
    .number('this takes the length of the match, in seconds')
    .pipe(SETTINGS.duration as z.ZodType<number, number>),
  kernels: list(kernelEntry, RACE_LIMITS.kernels).prefault(['thrust', 'reach']),
  maxAccel: quantity(ACCELERATION, { min: 0.01, max: most }).optional(),
  gravity: vector(ACCELERATION, { min: -most, max: most }).default([0, 0, 0]),
  tolerance: quantity(LENGTH, RANGES.tolerance).default(0.001),
});

/** Runs the plug-ins that the rules name. Throws an InputError. */
export async function termsOf(given: MatchRules, players: readonly Player[]): Promise<Terms> {
  const count = `this takes a list of 2 to ${MAX_PEERS.libp2p} players`;
  parseUserValue(
    z.array(z.unknown(), count).min(2, count).max(MAX_PEERS.libp2p, count),
    players,
    'players',
  );
  const parsed = parseUserValue(rulesShape, given, 'rules');
  const settings = resolveSettings(parsed, players.length, refusal);
  const rules = commonRules(settings);
  const kernels = resolveKernels(parsed.kernels, {
    playEpochs: new Schedule(rules).playEpochs,
    surroundings: false,
    controls: true,
    file(i, module) {
      if (existsSync(module)) return resolve(module);
      throw refusal(`kernels.${i}.module`, `there is no file ${resolve(module)}`);
    },
    error: (problem, i) => refusal(i === undefined ? 'kernels' : `kernels.${i}`, problem),
  });
  const limits = limitsOf(parsed, kernels);
  const { ids, plugIns } = await loadKernels(kernels, [limits], true);
  const blind = ids.find(({ name, options }) => {
    const plugIn = plugIns.find((loaded) => loaded.name === name);
    return plugIn
      ? plugIn.kernel(options).fields.includes('controls')
      : name === KERNELS.replay.name;
  });
  if (blind) {
    const problem = `${quoted(blind.name)} reads the controls of a ship, and your game sends none`;
    throw refusal('kernels', problem);
  }
  const { tickRate, updateRate } = settings;
  return {
    rules,
    kernels: ids,
    limits,
    cadence: updateRate > 0 ? new Cadence(tickRate, updateRate) : undefined,
    updateRate,
    plugIns,
    roster: rosterOf(players, tickRate),
  };
}

function refusal(key: string, problem: string): InputError {
  return new InputError({ source: 'rules' }, `${key}: ${problem}`);
}

function limitsOf(
  { maxAccel, gravity, tolerance, tickRate }: z.output<typeof rulesShape>,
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

function rosterOf(players: readonly Player[], tickRate: number): Terms['roster'] {
  const shape = z.object(
    {
      id: z.unknown(),
      start: keys(stateParts(tickRate)).partial({ velocity: true, orientation: true }),
    },
    'this takes { id, start }',
  );
  const seen = new Set<string>();
  const roster = players.map((player, i) => {
    const source = `players.${i}`;
    const { id: given, start } = parseUserValue(shape, player, source);
    const id = ed25519Id(String(given), source);
    if (seen.has(id.toString())) throw new InputError({ source }, 'id: this one is listed twice');
    seen.add(id.toString());
    const { position, velocity, orientation = [0, 0, 0, 1] } = start;
    return { id, start: withState(shipAt(ZERO), { position, velocity, orientation }, tickRate) };
  });
  return roster.sort((a, b) => (a.id.toString() < b.id.toString() ? -1 : 1));
}

function ed25519Id(text: string, source: string): PeerId {
  try {
    const id = peerIdFromString(text);
    if (id.type === 'Ed25519') return id;
  } catch {
    // The same advice serves.
  }
  throw new InputError(
    { source },
    `id: ${quoted(text)} is not the peer id of an Ed25519 key, which starts with 12D3KooW`,
  );
}
