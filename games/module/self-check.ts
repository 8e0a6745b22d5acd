// A game that is not deterministic would convict honest players, so nothing is signed until it has been
// played twice.
import { equals } from 'uint8arrays/equals';
import { InputError } from '../../io/input-error.js';
import type { Bytes } from '../../protocol/crypto.js';
import type { Other } from './contract.js';
import type { Engine } from './engine.js';
import { firstDifference, Playthrough, type Outset } from './playthrough.js';

/** Consecutive ticks of one player, as they were first played. */
export interface Stretch extends Outset {
  start: Bytes;
  others: readonly Other[];
  /** For each tick. */
  inputs: Bytes[];
  saved: Bytes[];
}

/** Plays the stretch again from its saved start. Throws an InputError that names the first tick and byte to differ. */
export function checkStretch(engine: Engine, stretch: Stretch): void {
  const { player, start, others, inputs, saved } = stretch;
  const refuse = (problem: string): never => {
    throw new InputError({ source: engine.game.source }, problem);
  };
  const called = new Set<string>();
  const again = (): void => {
    const playthrough = Playthrough.from(engine, start, stretch);
    try {
      playthrough.meet(others);
      inputs.forEach((input, i) => {
        playthrough.advance(input);
        const [{ tick }, bytes] = [playthrough, playthrough.save()];
        // A random choice can come out the same twice, and otherwise for a referee.
        if (called.size > 0)
          refuse(`it calls Math.random at tick ${tick}; keep a seeded generator in the state`);
        if (equals(bytes, saved[i])) return;
        refuse(
          `player ${player}, restored at tick ${stretch.tick} and given the same inputs, differs at tick ${tick}, ` +
            `in byte ${firstDifference(saved[i], bytes)} of its saved state; step must read nothing but ` +
            'its arguments, and save and restore must keep all of the state',
        );
      });
    } finally {
      playthrough.end();
    }
  };
  const stop = noticeCalls([RANDOM], called);
  try {
    engine.attempt(`playing player ${player} again from tick ${stretch.tick}`, again);
  } finally {
    stop();
  }
}

export type Spied = readonly [holder: object, key: string, name: string];

export const RANDOM: Spied = [Math, 'random', 'Math.random'];

/** Adds to `called` the name of each of these functions that is called, until the one that it returns is. */
export function noticeCalls(
  spied: readonly Spied[],
  called: { add(name: string): unknown },
): () => void {
  const originals = spied.map(([holder, key]) => Reflect.get(holder, key) as () => unknown);
  spied.forEach(([holder, key, name], i) => {
    const noticing = new Proxy(originals[i], {
      apply: (...call) => (called.add(name), Reflect.apply(...call) as unknown),
      construct: (...call) => (called.add(name), Reflect.construct(...call) as object),
    });
    Reflect.set(holder, key, noticing);
  });
  return () => spied.forEach(([holder, key], i) => Reflect.set(holder, key, originals[i]));
}
