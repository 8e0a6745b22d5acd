// What the protocol needs of a game. It knows players, ticks and bytes, and never what they mean.
import type { Bytes, Crypto } from './crypto.js';
import type { Header, Member, Rules, Segment, Vote } from './generated/wire.js';
import type { Schedule } from './schedule.js';

/** In whole units, of which a metre has UNITS_PER_METRE. */
export type Position = readonly [number, number, number];
export const UNITS_PER_METRE = 65_536;

/** A game, as a match is given it. */
export interface GameDefinition<G extends Game = Game> {
  /** The oldest version of the charter that can hold these. */
  charterVersion(rules: Rules, members: readonly Member[]): number;
  /** Throws a ProtocolError if the game cannot be played by this charter. */
  open(terms: GameTerms): G;
}

export interface GameTerms {
  crypto: Crypto;
  /** The match id, which seeds whatever the game draws. */
  id: Bytes;
  rules: Rules;
  members: readonly Member[];
  schedule: Schedule;
}

/** The game of one match. Every answer follows from the charter and the arguments alone. */
export interface Game {
  /** Set where players meet: a segment may cite the others' headers of this many epochs before. */
  readonly citationLag?: number;
  /** The size of a player's state in an update. */
  readonly stateBytes: number;
  /** The last tick that the mover plays. */
  lastTick(mover: number): number;
  /** Undefined unless it holds exactly the ticks that are due, and fits its header. `cited` are authentic. */
  decode(header: Header, segment: Segment, cited: readonly Header[]): Movement | undefined;
  /** The header's summary of where this encoded segment ends. It may be empty. */
  poseOf(segment: Bytes): Bytes;
  /** Where a header leaves its mover. Without one, where the mover starts. */
  positionOf(mover: number, header?: Header): Position | undefined;
}

/** What a mover did in one epoch. It stands alone, so it can be judged without its chain. */
export interface Movement {
  readonly ticks: number;
  /** Movements with the same ruleset can be judged in one batch. */
  readonly ruleset: string;
  /** Whether it goes on exactly from `before`, or from the mover's start if it is the first. */
  continues(before: Movement | undefined): boolean;
  /** The only right vote, worked out here and now. Proofs rest on this, and on no device. */
  judge(): Vote;
  /** For a person: what is wrong at its first bad tick. */
  explain(tick: number): string;
  /** For a person: how an update's `state` differs from its own at `tick`. Undefined if it does not. */
  contradiction(tick: number, state: Bytes): string | undefined;
  /** Whether it should have met any of `others`, whom it does not cite. */
  passesThrough(others: readonly Header[]): boolean;
}

/** Gives what `judge` would for each movement, as fast as a device can. They share a ruleset. */
export type Judge = (movements: readonly Movement[]) => Promise<Vote[]>;
