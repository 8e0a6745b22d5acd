import { shareOnline } from '../scenario/stays.js';
import type { Facts } from './facts.js';
import type { Fraction } from './fraction.js';

/**
 * The highest rate of any node while it is online. One that is there for under half the match is left
 * out, since what joining and the podium cost would be spread over its few seconds.
 */
export function busiest(
  { participants: { roster }, seconds }: Facts,
  byNode: readonly number[],
): Fraction {
  const scaled = byNode.map((total, node) => {
    const share = node < roster.length ? shareOnline(roster[node].stay, 1000 * seconds) : 1;
    return share < 0.5 ? 0 : total / share;
  });
  return { part: Math.max(...scaled), whole: seconds };
}
