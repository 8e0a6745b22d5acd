// What an authoritative server, its clients, and peers in lockstep need of a game.
import type { Bytes } from '../../protocol/crypto.js';
import type { Position } from '../../protocol/game.js';
import type { Finish } from '../../referee/podium.js';

/** The most inputs in one packet. The rest wait until these are confirmed. */
export const MAX_INPUTS = 8192;

export type Score = Omit<Finish, 'author'>;

/** One player at one tick. */
export interface Moment<State> {
  mover: number;
  tick: number;
  state: State;
}

/** The state one tick on, or undefined if its client has broken the rules. */
export type Physics<State, Input> = (from: Moment<State>, input: Input) => State | undefined;

export interface Simulation<State, Input> {
  spawn(mover: number): State;
  step(...given: Parameters<Physics<State, Input>>): State | undefined;
  /** For a tick whose input was illegal, where the convicted play on. */
  idle(from: Moment<State>): State;
  /** Told of each tick that a server has played. Gives the score after it. */
  played(before: Score, from: Moment<State>, to: State): Score;
  positionOf(state: State): Position;
  /** All of it, for a store. */
  save(state: State): Bytes;
  restore(bytes: Bytes): State;
  /** As an update holds it. */
  show(state: State): Bytes;
  /** All of it, where its own client may have gone astray and `show` is too little to go on from. */
  correction?(moment: Moment<State>): Bytes | undefined;
  pack(inputs: readonly Input[]): Bytes;
  /** Undefined if they are malformed, or more than `most`. */
  unpack(bytes: Bytes, most: number): Input[] | undefined;
}

/** One input for each tick from `firstTick` on. */
export interface Inputs<Input> {
  firstTick: number;
  inputs: Input[];
}

/** What a server tells a client of its own player. */
export interface Shown extends Moment<Bytes> {
  targetsReached: number;
  whole?: Bytes;
}

/** How a client plays on, by its own prediction. */
export interface Prediction<State, Input> {
  advance(from: Moment<State>): { state: State; input: Input };
  /** Where `inputs` take the player from the state that the server has shown. Undefined keeps the prediction. */
  correct?(shown: Shown, inputs: Input[]): Moment<State> | undefined;
  /** Set where the server waits only a round, so that a lost packet needs a second chance in it. */
  hurried?: boolean;
}

/** What a client of some game needs. */
export interface Predicting<State = unknown, Input = unknown> {
  simulation: Simulation<State, Input>;
  prediction: Prediction<State, Input>;
  /** Where players push each other within a tick: the state from which each then plays it. */
  meet?(this: void, tick: number, states: readonly State[]): Promise<State[]>;
}
