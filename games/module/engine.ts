import { InputError, quoted } from '../../io/input-error.js';
import { NO_BYTES, type Bytes } from '../../protocol/crypto.js';
import { GAME_LIMITS, type GameModule, type Other, type Point, type Step } from './contract.js';
import { writePose } from './encoding.js';
import type { LoadedGame } from './loaded.js';

/** What a game's functions pass each other. Nothing here looks inside it. */
export type GameState = NonNullable<unknown>;
export type GameStep = Step<unknown, Record<string, unknown>>;

/**
 * A game under one match's options. It checks what the game returns, and gives it only copies of
 * bytes, so that nothing which is signed can change. Any method throws whatever the game does.
 */
export class Engine {
  readonly module: GameModule;
  readonly options: Record<string, unknown>;

  /** `json` is from `LoadedGame.options`. */
  constructor(
    readonly game: LoadedGame,
    readonly json: string,
    readonly tickRate: number,
  ) {
    this.module = game.module;
    // Frozen, since a game that wrote to its options would have state that it does not save.
    this.options = JSON.parse(json, (_, value) => Object.freeze(value) as unknown) as never;
  }

  spawn(player: number, random: () => number): GameState {
    const { options, tickRate } = this;
    return stateFrom('spawn', this.module.spawn({ player, options, tickRate, random }));
  }

  /** `cheat` stands in for the game's own `step`. */
  step(
    state: GameState,
    input: Bytes,
    { player, tick, others }: { player: number; tick: number; others: readonly Other[] },
    cheat?: GameStep,
  ): GameState {
    const { module, options, tickRate } = this;
    const context = { tick, player, options, tickRate, others: others.map(copyOf) };
    const copy = new Uint8Array(input);
    if (cheat) return stateFrom('a cheat', cheat(state, copy, context));
    return stateFrom('step', module.step(state, copy, context));
  }

  touches(state: GameState, other: Other, player: number, tick: number): boolean {
    const { options, tickRate } = this;
    return this.module.meeting!.touches(state, copyOf(other), { tick, player, options, tickRate });
  }

  bot(state: GameState, player: number, tick: number, random: () => number): Bytes {
    const { options, tickRate } = this;
    const input = this.module.bot!(state, { tick, player, options, tickRate, random });
    return bytesFrom('bot', input, GAME_LIMITS.input);
  }

  save(state: GameState): Bytes {
    return bytesFrom('save', this.module.save(state), GAME_LIMITS.state);
  }

  restore(saved: Bytes): GameState {
    return stateFrom('restore', this.module.restore(new Uint8Array(saved)));
  }

  free(state: GameState): void {
    try {
      this.module.free?.(state);
    } catch {
      // A state that a throw has left half made may not be freed, and no verdict rests on it.
    }
  }

  /** Restores the state for as long as `use` takes. */
  reading<T>(saved: Bytes, use: (state: GameState) => T): T {
    const state = this.restore(saved);
    try {
      return use(state);
    } finally {
      this.free(state);
    }
  }

  position(state: GameState): Point {
    const given = this.module.position(state) as Partial<Point> | undefined;
    const [x, y, z] = [given?.[0], given?.[1], given?.[2]];
    if ([x, y, z].every(Number.isFinite)) return [x!, y!, z!];
    throw new Error(`position gave [${x}, ${y}, ${z}], and must give three finite numbers`);
  }

  score(state: GameState): number {
    const score = this.module.score ? this.module.score(state) : 0;
    if (Number.isFinite(score)) return score;
    throw new Error(`score gave ${quoted(score)}, and must give a finite number`);
  }

  /** For a header. */
  pose(state: GameState): Bytes {
    const { meeting } = this.module;
    const own = meeting?.pose ? bytesFrom('pose', meeting.pose(state), GAME_LIMITS.pose) : NO_BYTES;
    return writePose(this.position(state), own);
  }

  /** Call it when the game has thrown on another player's bytes, and is to go on. */
  recover(): void {}

  /** Runs the game where a throw is its author's to mend, and nobody's offence. Throws an InputError. */
  attempt<T>(doing: string, run: () => T): T {
    try {
      return run();
    } catch (error) {
      throw error instanceof InputError ? error : this.game.failure(doing, error);
    }
  }
}

/** Whether the game ran out of memory or stack, which another machine might not. */
export function isExhaustion(error: unknown): boolean {
  const words =
    /call stack size|too much recursion|allocation failed|out of memory|could not allocate/i;
  return error instanceof Error && words.test(error.message);
}

function copyOf(other: Other): Other {
  const [x, y, z] = other.position;
  return { ...other, position: [x, y, z], pose: new Uint8Array(other.pose) };
}

function stateFrom(name: string, state: unknown): GameState {
  if (state === undefined || state === null) throw new Error(`${name} must return the state`);
  return state;
}

function bytesFrom(name: string, bytes: unknown, most: number): Bytes {
  if (!(bytes instanceof Uint8Array)) throw new Error(`${name} must return a Uint8Array`);
  if (bytes.length <= most) return new Uint8Array(bytes);
  throw new Error(`${name} gave ${bytes.length} bytes, and the most is ${most}`);
}
