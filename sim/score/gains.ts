// What cheating wins in the race, from the harness's own record of the flights.
import { isHonest } from '../participants/participants.js';
import type { FlightSummary } from './flight-log.js';
import type { Fraction } from './metrics.js';
import type { Played } from './played.js';
import type { Verdict } from './verdicts.js';

/** A target counts at the tick after the ship is within it, so the first tick earns none. */
function targetsBetween({ arrivals }: FlightSummary, firstTick: number, lastTick: number): number {
  return arrivals.filter((tick) => tick > firstTick && tick <= lastTick).length;
}

type Gains = Record<'cheater_targets' | 'honest_targets' | 'cheating_gain', Fraction>;

/** Each cheater from its first cheat to its conviction, beside the honest peers over the same ticks. */
export function gainsOf(
  { participants, players, match }: Played,
  verdicts: readonly Verdict[],
): Gains {
  const tickAt = (ms: number): number => Math.floor((ms * match.rules.tickRate) / 1000 + 1e-6);
  const honest = players.flatMap(({ flightLog }, peer) =>
    flightLog && isHonest(participants.roster[peer]) ? [flightLog] : [],
  );
  let [cheaters, theirs, fair] = [0, 0, 0];
  verdicts.forEach(({ cheatedMs, convictedMs = Infinity }, peer) => {
    const { flightLog } = players[peer];
    if (!flightLog || cheatedMs === undefined) return;
    const [first, last] = [tickAt(cheatedMs), Math.min(tickAt(convictedMs), flightLog.lastTick)];
    // One that was ejected, or crashed for good, would make the honest look slow.
    const rivals = honest.filter(({ lastTick }) => lastTick >= last);
    if (last < first || rivals.length === 0) return;
    cheaters++;
    theirs += targetsBetween(flightLog, first, last);
    fair +=
      rivals.reduce((sum, rival) => sum + targetsBetween(rival, first, last), 0) / rivals.length;
  });
  return {
    cheater_targets: { part: theirs, whole: cheaters },
    honest_targets: { part: fair, whole: cheaters },
    cheating_gain: { part: theirs, whole: fair },
  };
}
