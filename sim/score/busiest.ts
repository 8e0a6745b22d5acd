import { shareOnline } from '../scenario/stays.js';
import type { Facts } from './facts.js';
import type { Fraction } from './fraction.js';

/** What joining and the podium cost would be spread over too little time in a shorter stay. */
const LEAST_EPOCHS = 20;

/** The highest rate of any node while it is online, of those that are for that long, or for half the match. */
export function busiest(
  { participants: { roster }, match, seconds }: Facts,
  byNode: readonly number[],
): Fraction {
  const least = Math.min(0.5, (LEAST_EPOCHS * match.schedule.epochMs) / (1000 * seconds));
  const scaled = byNode.map((total, node) => {
    const share = node < roster.length ? shareOnline(roster[node].stay, 1000 * seconds) : 1;
    return share < least ? 0 : total / share;
  });
  return { part: scaled.reduce((most, one) => Math.max(most, one)), whole: seconds };
}

/** Null where checks take no time. */
export function checkLoad(facts: Facts): Fraction | null {
  const { participants, observations, match } = facts;
  const { referees, server } = participants.scenario;
  if (referees.check_time === 0) return null;
  const seconds = observations.views.map(({ samplesInPlay: { main, checker } }, node) => {
    const cores = node < match.peers ? 1 : server.cores;
    return (referees.check_time * Math.max(main, checker)) / match.rules.epochTicks / cores;
  });
  return busiest(facts, seconds);
}
