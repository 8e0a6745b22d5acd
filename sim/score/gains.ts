// What cheating wins in the race, from the harness's own record of the flights.
import { isHonest } from '../participants/participants.js';
import type { FlightSummary } from './flight-log.js';
import type { Played } from './played.js';
import type { Verdict } from './verdicts.js';

/** A target counts at the tick after the ship is within it, so the first tick earns none. */
function targetsBetween({ arrivals }: FlightSummary, firstTick: number, lastTick: number): number {
  return arrivals.filter((tick) => tick > firstTick && tick <= lastTick).length;
}

export type Gains = Record<'cheaters' | 'cheaterTargets' | 'honestTargets', number>;

/** Each cheater from its first cheat to its conviction, beside the honest peers over the same ticks of their own stays. */
export function gainsOf(
  { participants, players, match }: Played,
  verdicts: readonly Verdict[],
): Gains {
  const tickAt = (ms: number): number => Math.floor((ms * match.rules.tickRate) / 1000 + 1e-6);
  const honest = players.flatMap(({ flightLog }, peer) =>
    flightLog && isHonest(participants.roster[peer])
      ? [{ flightLog, startTick: match.startTickOf(peer) }]
      : [],
  );
  let [cheaters, cheaterTargets, honestTargets] = [0, 0, 0];
  verdicts.forEach(({ cheatedMs, mischiefMs, convictedMs = Infinity }, peer) => {
    const { flightLog } = players[peer];
    // A phantom profits the friend who cites it, not the accomplice who is convicted for it.
    const sinceMs =
      participants.roster[peer].cheating?.cheat === 'phantom' ? mischiefMs : cheatedMs;
    if (!flightLog || sinceMs === undefined) return;
    const [first, last] = [tickAt(sinceMs), Math.min(tickAt(convictedMs), flightLog.lastTick)];
    // Everyone starts from rest, so a newcomer is not held against those who are in full flight.
    const aligned = honest.map(({ flightLog: rival, startTick }) => ({
      rival,
      shift: startTick - match.startTickOf(peer),
    }));
    // An honest peer that was ejected, left, or crashed for good, would make the honest look slow.
    const rivals = aligned.filter(({ rival, shift }) => rival.lastTick >= last + shift);
    if (last < first || rivals.length === 0) return;
    cheaters++;
    cheaterTargets += targetsBetween(flightLog, first, last);
    honestTargets +=
      rivals.reduce(
        (sum, { rival, shift }) => sum + targetsBetween(rival, first + shift, last + shift),
        0,
      ) / rivals.length;
  });
  return { cheaters, cheaterTargets, honestTargets };
}
