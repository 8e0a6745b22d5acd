// What the players of a match agree on before it: the rules, and who starts where.
import type { PeerId } from '@libp2p/interface';
import { peerIdFromString } from '@libp2p/peer-id';
import { z } from 'zod';
import { KERNELS } from '../games/race/kernels/registry.js';
import { RADIAN } from '../games/race/physics/fixed.js';
import { RANGES, RangesError, trackLimits, type Limits } from '../games/race/physics/limits.js';
import { shipAt, type Ship } from '../games/race/physics/ship.js';
import { ZERO, type Vector } from '../games/race/physics/vector.js';
import type { Cadence } from '../protocol/cadence.js';
import type { Rules } from '../protocol/generated/wire.js';
import { cadenceOf, rulesOf } from '../sim/participants/participants.js';
import { loadKernels } from '../sim/participants/kernels.js';
import type { LoadedKernel } from '../games/plug-ins/load.js';
import { isModule, sourceOf } from '../sim/scenario/kernels.js';
import { overridesOf, scenarioFrom } from '../sim/scenario/object.js';
import { MAX_PEERS } from '../sim/scenario/resolve.js';
import type { Scenario } from '../sim/scenario/schema.js';
import { ACCELERATION, keys, LENGTH, quantity, vector } from '../io/values.js';
import { parseUserValue, stateParts, withState, type State } from '../games/sampled/state.js';
import { InputError, quoted } from '../io/input-error.js';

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
  rules: Rules;
  limits: Limits;
  cadence?: Cadence;
  updateRate: number;
  plugIns: LoadedKernel[];
  /** In the order of their ids, so that players may list each other in any. */
  roster: { id: PeerId; start: Ship }[];
}

/** The rules that a scenario has too, and its keys for them. It checks them, and fills in defaults. */
const SCENARIO_KEYS = {
  duration: 'duration',
  tickRate: 'game.tick_rate',
  epoch: 'game.epoch',
  updateRate: 'network.update_rate',
  kernels: 'referees.kernels',
  seats: 'referees.seats',
  hiddenSeats: 'referees.hidden_seats',
  sampleRate: 'referees.sample_rate',
};

const most = RANGES.maxAcceleration;
const rulesShape = keys({
  ...Object.fromEntries(Object.keys(SCENARIO_KEYS).map((key) => [key, z.unknown().optional()])),
  duration: z.number('this takes the length of the match, in seconds'),
  kernels: z.unknown().default(['thrust', 'reach']),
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
  const rules = parseUserValue(rulesShape, given, 'rules');
  const scenario = scenarioFor(rules, players.length);
  const limits = limitsOf(rules, scenario);
  const { ids, plugIns } = await loadKernels(scenario, [limits]);
  const blind = ids.find(({ name, options }) => {
    const plugIn = plugIns.find((loaded) => loaded.name === name);
    return plugIn
      ? plugIn.kernel(options).fields.includes('controls')
      : name === KERNELS.replay.name;
  });
  if (blind) {
    throw new InputError(
      { source: 'rules' },
      `kernels: ${quoted(blind.name)} reads the controls of a ship, and your game sends none`,
    );
  }
  return {
    rules: rulesOf(scenario, ids),
    limits,
    cadence: cadenceOf(scenario),
    updateRate: scenario.network.update_rate,
    plugIns,
    roster: rosterOf(players, limits.tickRate),
  };
}

function scenarioFor(rules: Record<string, unknown>, peers: number): Scenario {
  const names = Object.entries(SCENARIO_KEYS);
  const values = names.flatMap(([name, key]) =>
    rules[name] === undefined ? [] : [[key, rules[name]] as const],
  );
  try {
    return scenarioFrom({ peers }, overridesOf(Object.fromEntries(values), 'rules'));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const problem = names.reduce((text, [name, key]) => text.replaceAll(key, name), error.problem);
    throw new InputError({ source: 'rules' }, problem);
  }
}

function limitsOf(
  { maxAccel, gravity, tolerance }: z.output<typeof rulesShape>,
  { game, physics, referees }: Scenario,
): Limits {
  const builtIn = referees.kernels.find((entry) => !isModule(entry));
  if (builtIn && maxAccel === undefined) {
    throw new InputError(
      { source: 'rules' },
      `maxAccel: the kernel ${quoted(sourceOf(builtIn))} needs the most that a player can accelerate, in m/s²`,
    );
  }
  try {
    const world = { ...physics, gravity, tickRate: game.tick_rate };
    // Half a turn in a tick, which is any turn at all: how fast a player turns is the game's affair.
    const topSpin = Math.round(Math.PI * RADIAN);
    return { ...trackLimits(world, maxAccel ?? 1, tolerance), topSpin };
  } catch (error) {
    if (!(error instanceof RangesError)) throw error;
    const name = error.subject === 'gravity' ? 'gravity' : 'maxAccel';
    throw new InputError({ source: 'rules' }, `${name}: ${error.message}`);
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
