import { z } from 'zod';
import { InputError } from '../../io/input-error.js';
import { reasonOf } from '../../io/reason.js';
import { callable, expecting, isSyncFunction, moduleKeys } from '../module-keys.js';
import { withDefaults } from '../options.js';
import { parseUserValue } from '../user-value.js';
import type { GameModule } from './contract.js';

const shape = z.looseObject(
  {
    ...moduleKeys,
    load: z.custom((load) => typeof load === 'function', 'it must be a function').optional(),
    spawn: callable,
    step: callable,
    save: callable,
    restore: callable,
    wgsl: expecting(
      'WGSL, or a function that gives it',
      (wgsl) => typeof wgsl === 'string' || isSyncFunction(wgsl),
    ).optional(),
    largeStates: z.boolean('it must be true or false').optional(),
    free: callable.optional(),
    position: callable,
    score: callable.optional(),
    meeting: z
      .looseObject(
        {
          range: z.number('it must be a distance in metres').positive('it must be more than 0'),
          pose: callable.optional(),
          touches: callable,
        },
        'this takes { range, pose, touches }',
      )
      .optional(),
    explain: callable.optional(),
    level: callable.optional(),
    bot: callable.optional(),
    cheats: z.record(z.string(), callable, 'this takes functions, by name').optional(),
  },
  'a game is an object: { name, version, spawn, step, save, restore, position }',
);

const known = new WeakMap<object, LoadedGame>();

/** A user's game, found to have the right shape. */
export class LoadedGame {
  readonly module: GameModule;

  /** `source` names it in errors: its file, or the option that it was given as. Throws an InputError. */
  constructor(
    given: unknown,
    readonly source: string,
    /** Words what it threw. One that was read from a file can name the line. */
    readonly failure = (doing: string, thrown: unknown): InputError =>
      new InputError({ source }, `${doing}: ${reasonOf(thrown)}`),
  ) {
    parseUserValue(shape, given, source);
    this.module = given as GameModule;
  }

  /** For a game that is given as an object. It is tried out once, however often it is given. */
  static of(given: object, source: string): LoadedGame {
    const game = known.get(given) ?? new LoadedGame(given, source);
    known.set(given, game);
    return game;
  }

  /** Runs its `load`. Throws an InputError. */
  async ready(): Promise<this> {
    try {
      await this.module.load?.();
      return this;
    } catch (error) {
      throw this.failure('it threw as it was loaded', error);
    }
  }

  /** As a charter holds them: JSON, with the defaults filled in. Throws an InputError. */
  options(given: unknown = {}): string {
    return JSON.stringify(withDefaults(this.source, this.module.options ?? {}, given));
  }
}
