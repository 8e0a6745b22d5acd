// What the protocol needs of a game. It knows players, ticks and bytes, and never what they mean.
import type { Bytes, Crypto } from './crypto.js';
import type { Header, Rules } from './generated/wire.js';
import type { Schedule } from './schedule.js';

/** In whole units, of which a metre has UNITS_PER_METRE. */
export type Position = readonly [number, number, number];
export const UNITS_PER_METRE = 65_536;

/** Opens the game that `rules.game` names. Throws a ProtocolError if it cannot be played by these terms. */
export type OpenGame<G extends Game = Game> = (terms: GameTerms) => G;

export interface GameTerms {
  crypto: Crypto;
  /** The match id, which seeds whatever the game draws. */
  id: Bytes;
  rules: Rules;
  schedule: Schedule;
  /**
   * A member's data. Ask only when it is needed: a proof holds just the members that judging it asks
   * for. For any other this throws a ProtocolError, which the game must let pass.
   */
  dataOf(member: number): Bytes;
}

/** The game of one match. Every answer follows from the charter and the arguments alone. */
export interface Game {
  /** Set where players meet: a segment may cite the others' headers of this many epochs before. */
  readonly citationLag?: number;
  /** Whether players have scores, and so the match a podium. */
  readonly scored: boolean;
  /** Whether an update may hold these bytes as a player's state. */
  isState(bytes: Bytes): boolean;
  /** The last tick that the mover plays. */
  lastTick(mover: number): number;
  /** Undefined unless `body` holds exactly the ticks that are due. `cited` are authentic. */
  decode(header: Header, body: Bytes, cited: readonly Header[]): Movement | undefined;
  /** Where a header leaves its mover. Without one, where the mover starts. */
  positionOf(mover: number, header?: Header): Position | undefined;
}

/** What a header says of the end of its segment. A false claim fails either `decode` or `judge`. */
export type Claim = Pick<Header, 'pose' | 'score' | 'scoreTick'>;

/** What a referee says of a segment. */
export interface Vote {
  /** Zero for "clean". */
  firstBadTick: number;
  /** 32 bits that come only from doing the work. They are never sent as they are. */
  checksum: number;
}

/** What judging a segment gives. */
export interface Judgement extends Vote {
  /** Set if the game threw. That is a violation, but runtimes may differ on it, so no vote on it is held false. */
  threw?: true;
  /** Set if it could not be judged here, as for want of memory. The vote then reads "clean", and is not cast. */
  undecided?: true;
  /** Of a clean segment whose end is too large for the next one to hold: that state. */
  snapshot?: Bytes;
}

/** For a person. */
export interface Fault {
  /** A clause about the mover, best begun with "it" or "its", as in "it is 20.0 m from ...". */
  claim: string;
  /** The kernel that found it, where there are several. */
  rule?: string;
}

/** What a mover did in one epoch. It stands alone, so it can be judged without its chain. */
export interface Movement {
  readonly ticks: number;
  /** Set if it holds only the hash of the state that it starts from. It is undecided until it has that snapshot. */
  readonly lacksSnapshot?: boolean;
  /** The same movement with its snapshot. Undefined unless it lacks just this one. */
  withSnapshot?(snapshot: Bytes): Movement | undefined;
  /** Movements with the same ruleset can be judged in one batch. */
  readonly ruleset: string;
  /** Whether it goes on exactly from `before`, score and all, or from the mover's start if it is the first. */
  continues(before: Movement | undefined): boolean;
  /** The only right vote, worked out here and now. Proofs rest on this, and on no device. */
  judge(): Judgement;
  /** What is wrong at its first bad tick. */
  explain(tick: number): Fault;
  /** A Fault's claim, if it can say how far it is from going on from `before`. */
  explainStart?(before: Movement | undefined): string | undefined;
  /** What an update for one of its ticks must hold. It may take a replay, and is undefined if that stops short. */
  stateAt(tick: number): Bytes | undefined;
  /** A Fault's claim: how an update's `state` differs from `stateAt(tick)`. */
  contrast(tick: number, state: Bytes): string;
  /** Whether it should have met any of `others`, whom it does not cite. Quick where they are far away. */
  passesThrough(others: readonly Header[]): boolean;
}

/** Gives what `judge` would for each movement, as fast as a device can. They share a ruleset. */
export type Judge = (movements: readonly Movement[]) => Promise<Judgement[]>;
