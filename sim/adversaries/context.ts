import type { AnyMatch } from '../../games/open.js';
import type { RaceMatch } from '../../games/race/race.js';
import type { Identity } from '../../protocol/crypto.js';
import type { Serves } from '../../protocol/sectors.js';
import type { Misbehaviour } from '../score/truth.js';

/** What an adversary knows and an honest peer does not. */
export interface AdversaryContext<Match extends AnyMatch = AnyMatch> {
  match: Match;
  identity: Identity;
  /** Every cheater and corrupt referee. */
  colluders: ReadonlySet<number>;
  /** The colluders who never report a colluder's bad segment. */
  lenient: ReadonlySet<number>;
  /** The epochs in which its own movement has cheated so far. */
  cheatedIn: ReadonlySet<number>;
  /** The first peer of its own entry of `cheaters`, whose key it shares. Both must run in one process. */
  accomplice(): Identity;
  /** Its own public seats. */
  committee(epoch: number): readonly number[];
  /** Those of `peers` that have joined, and have not gone. */
  online(peers: readonly number[]): readonly number[];
  /** With sectors: whether a member now keeps chains and sectors. */
  serves: Serves;
  random(): number;
  /** Tells the harness what was really done, by this peer unless another is named. */
  record(misbehaviour: Omit<Misbehaviour, 'peer'> & { peer?: number }): void;
}

export type RaceAdversary = AdversaryContext<RaceMatch>;

/** A cheat's name and timing, as the scenario gives them. Times are in seconds. */
export interface CheatTiming {
  cheat: string;
  start: number;
  stop?: number;
  when: 'always' | 'friendly-committee';
  /** The pause between two acts of a sudden cheat. */
  every?: number | 'once';
}

/** Whether a cheat acts at a tick. Ask for each tick once, in order. */
export type Cue = (tick: number) => boolean;

/** Whether a sustained cheat is on at `tick`. */
export function isOn(
  { start, stop = Infinity, when }: CheatTiming,
  adversary: AdversaryContext,
  tick: number,
): boolean {
  const { match, lenient } = adversary;
  const { tickRate } = match.rules;
  if (tick < Math.round(start * tickRate) || tick >= Math.round(stop * tickRate)) return false;
  if (when === 'always') return true;
  return adversary.committee(match.schedule.epochOf(tick)).every((seat) => lenient.has(seat));
}

/** A sudden cheat that is due while it must wait for a friendly committee acts as soon as it can. */
export function cueFor(cheater: CheatTiming, adversary: AdversaryContext): Cue {
  const { every } = cheater;
  if (every === undefined) return (tick) => isOn(cheater, adversary, tick);
  const pauseTicks =
    every === 'once' ? Infinity : Math.round(every * adversary.match.rules.tickRate);
  let dueTick = 0;
  return (tick) => {
    if (tick < dueTick || !isOn(cheater, adversary, tick)) return false;
    dueTick = tick + pauseTicks;
    return true;
  };
}
