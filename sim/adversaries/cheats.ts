// Every cheat, with its scenario keys and its code. docs/scenarios.md describes each.
import { z } from 'zod';
import type { GameModule } from '../../games/module/contract.js';
import type { GameStep } from '../../games/module/engine.js';
import type { Around } from '../../games/race/physics/around.js';
import {
  choice,
  keys,
  keyword,
  LENGTH,
  NUMBER,
  quantity,
  RATE,
  SHARE,
  SPEED,
  TIME,
  variants,
} from '../../io/values.js';
import type { Envelope } from '../../protocol/envelope.js';
import type { AdversaryContext, RaceAdversary } from './context.js';
import { customEdit } from './custom.js';
import { later, type Interceptor } from './intercept.js';
import { count, every, moment, name, toggle, type Count } from './keys.js';
import { LIE_NAMES } from './lies.js';
import * as messages from './messages.js';
import * as movement from './movement.js';
import { recordingPhantoms, withPhantom, type Outset } from './phantom.js';
import { falseSectors } from './sectors.js';
import type { Tamperer } from './tamperer.js';
import { falseUpdates, headStart } from './updates.js';

export type Need = 'controls' | 'surroundings' | 'collisions' | 'updates' | 'sectors';

/** What a cheat does. `Options` are the values of its keys. */
interface Behaviour<Options> {
  /** Changes the ship, on each tick at which the cheat acts. */
  move?: (options: Options, adversary: AdversaryContext) => movement.Edit | undefined;
  /** While this is false, a `move` that is due waits. */
  ready?: (options: Options, around?: Around) => boolean;
  /** Chooses which of the other ships' envelopes the cheater cites. */
  cite?: (held: Envelope[], outset: Partial<Outset>, adversary: AdversaryContext) => Envelope[];
  /** Changes when its peer acts. It reads that peer's own clock, and is made anew after a crash. */
  retime?: (options: Options, adversary: AdversaryContext) => Interceptor;
  /** Changes what the cheater sends. */
  tamper?: (tamperer: Tamperer, options: Options) => Interceptor;
  /** What the scenario must have, or else it is refused. */
  needs?: Need;
  /** Set if the cheat is impossible where a server relays each packet to everyone. */
  needsMesh?: true;
  /** Set if the entry's first peer lends its key to the others. */
  sharesKey?: true;
}

type OptionsOf<Keys extends z.ZodRawShape> = Omit<z.output<z.ZodObject<Keys>>, 'count'>;

function cheat<Keys extends z.ZodRawShape>(
  keys: Keys,
  behaviour: Behaviour<OptionsOf<Keys> & { cheat: string }>,
): { keys: Keys; behaviour: unknown } {
  return { keys, behaviour };
}

/** The keys of a cheat that acts on every tick. */
const sustained = {
  count,
  lie: choice('lie', LIE_NAMES).optional(),
  strategy: name.optional(),
  strategy_lead: quantity(TIME, { min: 0, max: 60 }).optional(),
  start: moment.default(2),
  stop: moment.optional(),
  when: choice('condition', ['always', 'friendly-committee']).default('always'),
};
/** The keys of a cheat that acts at intervals. */
const sudden = { ...sustained, every: every.default(3) };
/** The same, for cheats in movement. */
const sustainedMove = { ...sustained, hide: toggle.optional() };
const suddenMove = { ...sudden, hide: toggle.optional() };
const factor = quantity(NUMBER, { min: 0, max: 50 });
const distance = quantity(LENGTH, { min: 0, max: 30_000 });
const nonzeroDistance = quantity(LENGTH, { min: 0.001, max: 30_000 });

const CHEATS = {
  'thrust-boost': cheat(
    {
      ...sustainedMove,
      factor: factor.default(1.5),
      thruster: choice('thruster', ['main', 'bow', 'both']).default('main'),
    },
    { move: movement.thrustBoost, needs: 'controls' },
  ),
  'no-gravity': cheat(sustainedMove, {
    move: () => movement.flownUnder(() => ({ gravityX: 0, gravityY: 0, gravityZ: 0 })),
    needs: 'controls',
  }),
  'illegal-controls': cheat(sustainedMove, {
    move: () => movement.overThrottled,
    needs: 'controls',
  }),
  'wall-clip': cheat(sustainedMove, { move: () => movement.throughWall, needs: 'controls' }),
  ghost: cheat(sustainedMove, { move: () => movement.ghostly, needs: 'surroundings' }),
  hop: cheat(sustainedMove, { move: () => movement.onTarget, needs: 'controls' }),
  uncited: cheat(sustained, { cite: () => [], needs: 'collisions' }),
  phantom: cheat(
    { ...sustained, count: count.unwrap().default(2) },
    {
      cite: (held, outset, adversary) =>
        withPhantom(held, outset as Outset, adversary as RaceAdversary),
      tamper: recordingPhantoms,
      needs: 'collisions',
      sharesKey: true,
    },
  ),
  'fast-clock': cheat(
    { ...sustainedMove, factor: quantity(NUMBER, { min: 1, max: 50 }).default(2) },
    { move: ({ factor }) => movement.fastClock(factor), needs: 'controls' },
  ),
  drift: cheat(
    { ...sustainedMove, distance: distance.default(1) },
    { move: (options) => (at) => movement.shifted(at, options.distance / at.limits.tickRate) },
  ),
  teleport: cheat(
    { ...suddenMove, distance: distance.default(20) },
    { move: (options) => (at) => movement.shifted(at, options.distance) },
  ),
  speed: cheat(
    { ...suddenMove, factor: factor.default(1.5) },
    { move: (options) => (at) => movement.sped(at, options.factor) },
  ),
  'fake-bounce': cheat(
    {
      ...suddenMove,
      speed: quantity(SPEED, { min: 0.001, max: 1000 }).default(10),
      factor: factor.optional(),
    },
    {
      move: (options) => (at) => movement.fakeBounce(at, options),
      needs: 'controls',
      // A factor multiplies a real bounce, so it has to wait for one.
      ready: ({ factor }, around) => factor === undefined || Boolean(around?.touched.length),
    },
  ),
  'snap-turn': cheat(suddenMove, { move: () => movement.snapped, needs: 'controls' }),
  equivocate: cheat(sudden, { tamper: messages.equivocate }),
  undo: cheat(sudden, { tamper: messages.undo }),
  'false-sector': cheat(
    { ...sustained, distance: nonzeroDistance.default(1000) },
    { tamper: falseSectors, needs: 'sectors' },
  ),
  'false-update': cheat(
    { ...sustained, distance: nonzeroDistance.default(5) },
    { tamper: ({ adversary }, options) => falseUpdates(options, adversary), needs: 'updates' },
  ),
  'head-start': cheat(
    { ...sustained, lead: quantity(TIME, { min: 0.01, max: 60 }).default(3) },
    { retime: headStart, needs: 'updates' },
  ),
  suppress: cheat(
    { ...sustained, every: every.default(6), duration: moment.default(3) },
    { tamper: messages.suppress },
  ),
  delay: cheat(
    { ...sustained, delay: quantity(TIME, { min: 0.001, max: 60 }).default(2) },
    {
      tamper: (tamperer, { delay }) =>
        tamperer.whileOn((effect, nowMs) => [later(nowMs + 1000 * delay, () => [effect])]),
    },
  ),
  'blind-opponent': cheat(
    { ...sustained, victims: quantity(SHARE, { min: 0.001, max: 1 }).default(0.25) },
    { tamper: messages.blind, needsMesh: true },
  ),
  spoof: cheat(sustained, { tamper: messages.spoof }),
  'replay-message': cheat(sustained, { tamper: messages.replay }),
  flood: cheat(
    { ...sustained, rate: quantity(RATE, { min: 1, max: 10_000 }).default(400) },
    {
      tamper: (tamperer, { rate }) =>
        tamperer.onCue((envelope, effect, nowMs) => [
          effect,
          ...messages.flood(tamperer, rate, envelope, nowMs),
        ]),
    },
  ),
  custom: cheat({ ...sustainedMove, name: name.optional() }, { move: customEdit }),
};

type CheatName = keyof typeof CHEATS;
type Entry<Peers> = {
  [Name in CheatName]: { cheat: Name; count: Peers } & OptionsOf<(typeof CHEATS)[Name]['keys']>;
}[CheatName];

/** An entry of a scenario's `cheaters`, with its count worked out. */
export type Cheater = Entry<number>;

export const CHEAT_NAMES = Object.keys(CHEATS).filter((cheat) => cheat !== 'custom');

/** Those that leave a player's own movement alone, and so work in any game. */
export const NETWORK_CHEATS = CHEAT_NAMES.filter(
  (cheat) =>
    cheat !== 'phantom' && !(CHEATS[cheat as CheatName].behaviour as Behaviour<never>).move,
);

export function behaviourOf({ cheat }: Cheater): Behaviour<Cheater> {
  return Object.hasOwn(CHEATS, cheat) ? (CHEATS[cheat].behaviour as Behaviour<Cheater>) : {};
}

/** In a game from a module, any other name is the game's own, even if the race has it too. */
export function isGameCheat({ cheat }: { cheat: string }): boolean {
  return cheat !== 'custom' && !NETWORK_CHEATS.includes(cheat);
}

/** A scenario's names have no letter case. */
export function cheatNamed({ cheats = {} }: GameModule, name: string): GameStep | undefined {
  return Object.entries(cheats).find(([key]) => keyword(key) === name)?.[1];
}

export function hides(cheater?: Cheater): boolean {
  return cheater !== undefined && 'hide' in cheater && cheater.hide === true;
}

function entryAmong(shapes: [cheat: string, z.ZodRawShape][]): z.ZodType<Entry<Count>> {
  // Neighbours with the same keys share a variant, which keeps the JSON Schema short.
  const groups: { names: string[]; shape: z.ZodRawShape }[] = [];
  for (const [cheat, shape] of shapes) {
    const last = groups.at(-1);
    if (last?.shape === shape) last.names.push(cheat);
    else groups.push({ names: [cheat], shape });
  }
  const [first, ...rest] = groups.map(({ names, shape }) =>
    keys({ cheat: z.literal(names), ...shape }),
  );
  return variants('cheat', [first, ...rest]) as z.ZodType as z.ZodType<Entry<Count>>;
}

/** Reads an entry of the race's `cheaters`. */
export const cheater = entryAmong(Object.entries(CHEATS).map(([cheat, { keys }]) => [cheat, keys]));

/** The keys of a game's own cheat. It acts on every tick, unless it has `every`. */
export const GAME_CHEAT_KEYS = { ...sustainedMove, every: every.optional() };

/** Reads an entry of `cheaters` in a game from a module, which is taken to have the cheats of these `names`. */
export function moduleCheater(names: readonly string[]): z.ZodType<Entry<Count>> {
  return entryAmong([
    ...NETWORK_CHEATS.map((cheat): [string, z.ZodRawShape] => [
      cheat,
      CHEATS[cheat as CheatName].keys,
    ]),
    ['custom', sustained],
    ...names.map((cheat): [string, z.ZodRawShape] => [cheat, GAME_CHEAT_KEYS]),
  ]);
}
