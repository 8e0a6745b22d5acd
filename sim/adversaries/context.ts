import type { RaceMatch } from '../../games/race/race.js';
import type { Identity } from '../../peer/author.js';
import type { Cheater } from '../scenario/adversaries.js';
import type { Misbehaviour } from '../score/truth.js';

/** What an adversary knows and an honest peer does not. */
export interface AdversaryContext {
  match: RaceMatch;
  identity: Identity;
  /** Every cheater and corrupt referee. */
  colluders: ReadonlySet<number>;
  /** Those of them who will pass a colluder's bad segment. */
  acquitters: ReadonlySet<number>;
  random(): number;
  /** Tells the harness what was really done. */
  record(deed: Omit<Misbehaviour, 'peer'>): void;
}

/** Whether a cheat acts at a tick. Ask for each tick once, in order. */
export type Cue = (tick: number) => boolean;

/** Whether a sustained cheat is on at `tick`. */
export function isOn(
  { start, stop = Infinity, when }: Cheater,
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
export function cueFor(cheater: Cheater, adversary: AdversaryContext): Cue {
  if (!('every' in cheater)) return (tick) => isOn(cheater, adversary, tick);
  const { every } = cheater;
  const pauseTicks =
    every === 'once' ? Infinity : Math.round(every * adversary.match.rules.tickRate);
  let dueTick = 0;
  return (tick) => {
    if (tick < dueTick || !isOn(cheater, adversary, tick)) return false;
    dueTick = tick + pauseTicks;
    return true;
  };
}
