import type { RaceMatch } from '../../games/race/race.js';
import type { Identity } from '../../protocol/crypto.js';
import type { Misbehaviour } from '../score/truth.js';

/** What an adversary knows and an honest peer does not. */
export interface AdversaryContext {
  match: RaceMatch;
  identity: Identity;
  /** Every cheater and corrupt referee. */
  colluders: ReadonlySet<number>;
  /** The colluders who will pass a colluder's bad segment. */
  acquitters: ReadonlySet<number>;
  random(): number;
  /** Tells the harness what was really done. */
  record(misbehaviour: Omit<Misbehaviour, 'peer'>): void;
}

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
  const { match, identity, acquitters } = adversary;
  const { tickRate } = match.rules;
  if (tick < Math.round(start * tickRate) || tick >= Math.round(stop * tickRate)) return false;
  if (when === 'always') return true;
  return match.election
    .publicSeats(identity.index, match.schedule.epochOf(tick))
    .every((seat) => acquitters.has(seat));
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
