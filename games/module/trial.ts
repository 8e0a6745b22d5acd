// A seeded trial run. Its hash is the game's fingerprint, by which two copies are known to play alike.
import { InputError } from '../../io/input-error.js';
import { draws, purposeTag, words, type Bytes, type Crypto } from '../../protocol/crypto.js';
import { GAME_LIMITS, type Other } from './contract.js';
import { otherFrom } from './encoding.js';
import type { Engine } from './engine.js';
import { Playthrough } from './playthrough.js';
import { checkStretch, noticeCalls, RANDOM, type Stretch } from './self-check.js';

const TRIAL_TAG = purposeTag('trial');
/** Without a bot, inputs are random bytes, of a length that changes with each stretch. */
const RANDOM_LENGTHS = [1, 2, 4, 8];

export interface TrialSize {
  players: number;
  stretches: number;
  /** Of each stretch. */
  ticks: number;
}

export const FINGERPRINTED: TrialSize = { players: 3, stretches: 10, ticks: 30 };

export interface Trial {
  fingerprint: Bytes;
  /** Whether its states are to travel as their hashes. */
  large: boolean;
  /** The first stretch, by which a game can later be shown to play as it did. */
  sample: Stretch;
}

/** Throws an InputError if the game throws, or does not play the same twice. */
export function fingerprintOf(crypto: Crypto, engine: Engine): Trial {
  const called = new Set<string>();
  const stop = noticeCalls([RANDOM], called);
  let played: [Stretch, claim: Bytes][];
  try {
    played = [...playTrial(crypto, engine, FINGERPRINTED)];
  } finally {
    stop();
  }
  const stretches = played.map(([stretch]) => stretch);
  // Afterwards and backwards, so that whatever the game keeps outside its state has moved on.
  for (const stretch of stretches.toReversed()) checkStretch(engine, stretch);
  if (called.size > 0) {
    const problem = 'its spawn or its bot calls Math.random; use the `random` that they are given';
    throw new InputError({ source: engine.game.source }, problem);
  }
  const large = hasLargeStates(engine, stretches);
  const hashes = played.map(([{ start, saved }, claim]) => crypto.hash(start, ...saved, claim));
  const fingerprint = crypto.hash(TRIAL_TAG, words(Number(large)), ...hashes);
  return { fingerprint, large, sample: stretches[0] };
}

/** Small states are left room to double. */
function hasLargeStates({ module }: Engine, stretches: readonly Stretch[]): boolean {
  const saved = stretches.flatMap(({ start, saved }) => [start, ...saved]);
  return !!module.largeStates || saved.some(({ length }) => length > GAME_LIMITS.smallState / 2);
}

/** Gives each stretch as it is played, with what a header would claim of it. Throws an InputError. */
export function* playTrial(
  crypto: Crypto,
  engine: Engine,
  size: TrialSize,
): Generator<[Stretch, claim: Bytes]> {
  const players = Array.from({ length: size.players }, (_, player) => {
    const random = draws(crypto, TRIAL_TAG, words(player));
    const spawn = (): Playthrough =>
      new Playthrough(engine, engine.spawn(player, random), { player, tick: 0, scoreTick: 0 });
    return { random, playthrough: engine.attempt(`spawning player ${player}`, spawn) };
  });
  let poses: Other[] = [];
  for (let i = 0; i < size.stretches; i++) {
    const before = engine.module.meeting ? poses : [];
    poses = [];
    for (const one of players) {
      const { player } = one.playthrough;
      const others = before.filter((other) => other.player !== player);
      const length = RANDOM_LENGTHS[i % RANDOM_LENGTHS.length];
      const stretch = playStretch(engine, one, others, size.ticks, length);
      const { state, tick, score } = one.playthrough;
      const pose = engine.attempt(`after tick ${tick}`, () => engine.pose(state));
      poses.push(otherFrom(player, tick, pose)!);
      yield [stretch, new TextEncoder().encode(`${pose.join()} ${score}`)];
    }
  }
  for (const { playthrough } of players) playthrough.end();
}

function playStretch(
  engine: Engine,
  one: { playthrough: Playthrough; random: () => number },
  others: readonly Other[],
  ticks: number,
  inputLength: number,
): Stretch {
  const { player, tick, scoreTick } = one.playthrough;
  const start = engine.attempt(`after tick ${tick}`, () => one.playthrough.save());
  const stretch: Stretch = { player, tick, scoreTick, start, others, inputs: [], saved: [] };
  const play = (input: Bytes): void => {
    one.playthrough.advance(input);
    stretch.saved.push(one.playthrough.save());
    stretch.inputs.push(input);
  };
  one.playthrough.meet(others);
  for (let next = tick + 1; next <= tick + ticks; next++) {
    engine.attempt(`playing player ${player} at tick ${next}`, () => {
      if (engine.module.bot)
        return play(engine.bot(one.playthrough.state, player, next, one.random));
      const before = one.playthrough.fork();
      try {
        play(Uint8Array.from({ length: inputLength }, () => 256 * one.random()));
        before.end();
      } catch {
        // A game may refuse an input that is none of its own.
        one.playthrough.end();
        one.playthrough = before;
      }
    });
  }
  return stretch;
}
