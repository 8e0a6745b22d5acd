// What a game's module default-exports. docs/library.md is its manual.
import { LIMITS } from '../../protocol/limits.js';

/** In bytes. docs/running.md explains each. */
export const GAME_LIMITS = {
  input: 64,
  pose: 48,
  /** Of a game whose states travel whole. A page of its chain must fit in a packet. */
  smallState: 1024,
  state: LIMITS.snapshotBytes,
} as const;

/** In metres, with z up. */
export type Point = readonly [x: number, y: number, z: number];

export interface PlayerContext<Options> {
  /** The player's place on the roster. */
  player: number;
  options: Options;
  /** Ticks a second. */
  tickRate: number;
}

export interface TickContext<Options> extends PlayerContext<Options> {
  /** The tick that is being played. The first is 1. */
  tick: number;
}

export interface StepContext<Options> extends TickContext<Options> {
  /** The players that `meeting.touches` finds on this tick. */
  others: readonly Other[];
}

interface Seeded {
  /** In [0, 1). */
  random: () => number;
}

/** Another player, as it signed itself a few epochs ago. It may have lied. */
export interface Other {
  player: number;
  /** The tick that `position` and `pose` are of. */
  tick: number;
  position: Point;
  pose: Uint8Array;
}

/** It gives the state one tick on, and may change the one that it is given. */
export type Step<State, Options> = (
  state: State,
  input: Uint8Array,
  context: StepContext<Options>,
) => State;

export interface Meeting<State, Options> {
  /** In metres: how far from a player the ones that it touched in an epoch can be at its end. */
  range: number;
  /** What others need of a player besides its position. */
  pose?(state: State): Uint8Array;
  /** Whether `step` is to be given `other` on this tick. */
  touches(state: State, other: Other, context: TickContext<Options>): boolean;
}

/** A box, by its centre and its whole size, or a sphere. */
export type Shape = { position: Point; size: Point } | { position: Point; radius: number };

export interface GameModule<State = unknown, Options = Record<string, unknown>> {
  name: string;
  version: number;
  /** Each option that a match may set, with its default. */
  options?: Options;
  /** Called before anything else, and again if a throw has left the game unable to play. */
  load?(): void | Promise<void>;
  spawn(context: PlayerContext<Options> & Seeded): State;
  step(state: State, input: Uint8Array, context: StepContext<Options>): State;
  save(state: State): Uint8Array;
  restore(bytes: Uint8Array): State;
  /** `step` as a shader, where `save` always gives as many bytes. Only the backend `gpu` runs it. */
  wgsl?: string | ((context: { options: Options; tickRate: number }) => string);
  /** Makes states travel as their hashes. They do anyway if one of the trial run's is past 512 bytes. */
  largeStates?: boolean;
  /** Called on a state that is needed no more. */
  free?(state: State): void;
  position(state: State): Point;
  /** Higher is better. Without it there is no podium. */
  score?(state: State): number;
  meeting?: Meeting<State, Options>;
  /** For a person who reads a proof: how the state that a cheater signed differs from the legal one. */
  explain?(claimed: State, legal: State): string | undefined;
  /** For the viewer. */
  level?(context: { options: Options }): readonly Shape[];
  /** Plays in the laboratory, and in the trial run that fingerprints the game. */
  bot?(state: State, context: TickContext<Options> & Seeded): Uint8Array;
  /** For the laboratory. Each stands in for `step`. */
  cheats?: Record<string, Step<State, Options>>;
}

/** A game of any state and options, for those who only pass it on. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type AnyGameModule = GameModule<any, any>;
