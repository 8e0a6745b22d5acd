import type { Identity } from '../../peer/author.js';
import type { Match } from '../../protocol/match.js';
import type { Cheater } from '../scenario/adversaries.js';
import type { Deed } from '../truth.js';

/** What an adversary knows and an honest peer does not. */
export interface Plot {
  match: Match;
  identity: Identity;
  /** Every cheater and corrupt referee. */
  colluders: ReadonlySet<number>;
  /** Those of them who will pass a colluder's bad segment. */
  acquitters: ReadonlySet<number>;
  random(): number;
  /** Tells the harness what was really done. */
  confess(deed: Omit<Deed, 'peer'>): void;
}

/** Whether a cheat acts at a tick. Ask for each tick once, in order. */
export type Cue = (tick: number) => boolean;

/** Whether a sustained cheat is on at `tick`. */
export function isOn({ start, stop = Infinity, when }: Cheater, plot: Plot, tick: number): boolean {
  const { match, identity, acquitters } = plot;
  const { tickRate } = match.rules;
  if (tick < Math.round(start * tickRate) || tick >= Math.round(stop * tickRate)) return false;
  if (when === 'always') return true;
  return match.election
    .publicSeats(identity.index, match.schedule.epochOf(tick))
    .every((seat) => acquitters.has(seat));
}

/** A sudden cheat that is due while it must wait for a friendly committee acts as soon as it can. */
export function cueFor(cheater: Cheater, plot: Plot): Cue {
  if (!('every' in cheater)) return (tick) => isOn(cheater, plot, tick);
  const { every } = cheater;
  const pauseTicks = every === 'once' ? Infinity : Math.round(every * plot.match.rules.tickRate);
  let dueTick = 0;
  return (tick) => {
    if (tick < dueTick || !isOn(cheater, plot, tick)) return false;
    dueTick = tick + pauseTicks;
    return true;
  };
}
