// What the players of a match agree on before it: the rules, the game, and who plays.
import type { PeerId } from '@libp2p/interface';
import { peerIdFromString } from '@libp2p/peer-id';
import { z } from 'zod';
import { moduleOptions } from '../games/plug-ins/entries.js';
import type { AnyKernelModule } from '../games/plug-ins/module.js';
import type { Vector } from '../games/race/physics/vector.js';
import type { State } from '../games/sampled/state.js';
import { commonRules, MAX_PEERS, PODIUM, resolveSettings, SETTINGS } from '../games/settings.js';
import { parseUserValue } from '../games/user-value.js';
import { InputError, quoted } from '../io/input-error.js';
import { keys } from '../io/values.js';
import type { Rules } from '../protocol/generated/wire.js';
import { endlessTicks } from '../protocol/schedule.js';
import { moduleGame } from './module-game.js';
import type { OwnGame } from './own-game.js';
import { raceGame } from './race-game.js';
import { refusal, SAMPLED_RULES, sampledGame, startOf } from './sampled-game.js';

type Epochs = { first_epoch?: number; last_epoch?: number };

/** In SI units. Every player must give the same. */
interface CommonRules {
  /** If unset, the match lasts until it is ended. */
  duration?: number;
  /**
   * Who may admit players, and end the match. With null nobody joins, leaves or ends it early. If unset it is
   * the first of `players`; or null, for sampled movement with a duration.
   */
  admitter?: PeerId | string | null;
  /** 40 if unset. */
  tickRate?: number;
  /** 1 s if unset. */
  epoch?: number;
  /** Updates a second. If unset, movement arrives once an epoch. */
  updateRate?: number;
  seats?: number;
  hiddenSeats?: number;
  sampleRate?: number;
}

/** For a game's module. */
export interface GameRules<Options = Record<string, unknown>> extends CommonRules {
  options?: Partial<Options>;
  /** How many places are replayed at the end. 3 if unset. */
  podium?: number | 'all';
}

/** For sampled movement. */
export interface MatchRules extends CommonRules {
  /** As a scenario's `referees.kernels`, but a module may be an object. `thrust` and `reach` if unset. */
  kernels?: readonly (
    | string
    | AnyKernelModule
    | (Epochs & { kernel: string })
    | (Epochs & { module: string | AnyKernelModule; options?: object })
  )[];
  /** The largest |acceleration − gravity|. `thrust` and `reach` need it. */
  maxAccel?: number;
  /** None if unset. */
  gravity?: Vector;
  /** The error of a position. 1 mm if unset. */
  tolerance?: number;
}

export interface Player {
  /** The peer id of its node. */
  id: PeerId | string;
  /** At tick 0. At rest and unturned, unless it says otherwise. */
  start: Pick<State, 'position'> & Partial<State>;
}

export interface Terms {
  /** Without the game and the admitter. */
  rules: Rules;
  /** A place in `roster`. Unless it was `named`, it is whoever this node listed first. Unset if the match is not open. */
  admitter?: { place: number; named: boolean };
  /** In the order of their ids, so that players may list each other in any. */
  roster: PeerId[];
  game: OwnGame;
}

const common = {
  ...SETTINGS,
  duration: z
    .number('this takes the length of the match, in seconds')
    .pipe(SETTINGS.duration as z.ZodType<number, number>)
    .optional(),
  admitter: z.unknown().optional(),
};
const sampledRules = keys({ ...common, ...SAMPLED_RULES });
const raceRules = keys({ ...common, podium: PODIUM });
const gameRules = keys({ ...common, options: moduleOptions.optional(), podium: PODIUM });

/** Runs the game, or the plug-ins that the rules name. Throws an InputError. */
export async function termsOf(given: {
  rules?: unknown;
  players: readonly unknown[];
  game?: object | 'race';
}): Promise<Terms> {
  const { players, game } = given;
  // With a game, others can join.
  const least = game === undefined ? 2 : 1;
  const count = `this takes a list of ${least} to ${MAX_PEERS.libp2p} players`;
  parseUserValue(
    z.array(z.unknown(), count).min(least, count).max(MAX_PEERS.libp2p, count),
    players,
    'players',
  );
  const parsed =
    game === undefined
      ? parseUserValue(sampledRules, given.rules, 'rules')
      : parseUserValue(game === 'race' ? raceRules : gameRules, given.rules ?? {}, 'rules');
  const fixed = game === undefined && parsed.duration !== undefined;
  const { admitter = fixed ? null : undefined } = parsed;
  if (admitter === null && parsed.duration === undefined)
    throw refusal('admitter', 'with none, nobody could end the match, so give a `duration`');
  const most = game === undefined || admitter === null ? players.length : MAX_PEERS.libp2p;
  const settings = resolveSettings({ ...parsed, duration: parsed.duration ?? 0 }, most, refusal);
  const { tickRate, updateRate } = settings;
  const rules = { ...commonRules(settings), updateRate };
  rules.ticks ||= endlessTicks(rules);
  const roster = rosterOf(players, game === undefined ? '{ id, start }' : '{ id }');
  const terms = {
    rules,
    admitter: admitter === null ? undefined : admitterIn(roster, admitter),
    roster: roster.map(({ id }) => id),
  };
  if ('tolerance' in parsed) {
    const starts = players.map((player, i) => startOf(player, `players.${i}`, tickRate));
    const inOrder = roster.map(({ listed }) => starts[listed]);
    return { ...terms, game: await sampledGame(parsed, rules, inOrder) };
  }
  rules.podium = parsed.podium === 'all' ? most : parsed.podium;
  if (game === 'race') return { ...terms, game: raceGame(tickRate, players.length) };
  return { ...terms, game: await moduleGame(game!, parsed, players.length) };
}

function admitterIn(roster: ReturnType<typeof rosterOf>, named: unknown): Terms['admitter'] {
  const text = String(named);
  if (named === undefined)
    return { place: roster.findIndex(({ listed }) => listed === 0), named: false };
  const admitter = ed25519Id(text, 'rules', 'admitter');
  const place = roster.findIndex(({ id }) => id.equals(admitter));
  if (place < 0) throw refusal('admitter', 'it must be one of `players`');
  return { place, named: true };
}

function rosterOf(players: readonly unknown[], keys: string): { id: PeerId; listed: number }[] {
  const shape = z.object({ id: z.unknown() }, `this takes ${keys}`);
  const seen = new Set<string>();
  const roster = players.map((player, listed) => {
    const source = `players.${listed}`;
    const id = ed25519Id(String(parseUserValue(shape, player, source).id), source);
    if (seen.has(id.toString())) throw new InputError({ source }, 'id: this one is listed twice');
    seen.add(id.toString());
    return { id, listed };
  });
  return roster.sort((a, b) => (a.id.toString() < b.id.toString() ? -1 : 1));
}

/** Throws an InputError. */
export function ed25519Id(text: string, source: string, key = 'id'): PeerId {
  try {
    const id = peerIdFromString(text);
    if (id.type === 'Ed25519') return id;
  } catch {
    // The same advice serves.
  }
  throw new InputError(
    { source },
    `${key}: ${quoted(text)} is not the peer id of an Ed25519 key, which starts with 12D3KooW`,
  );
}
