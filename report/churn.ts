import type { Scenario } from '../sim/scenario/schema.js';
import type { PeerResult } from '../sim/score/result.js';
import { figure, percent, seconds } from './figures.js';

export function churnLine({ churn }: Scenario): string | undefined {
  if (!churn) return undefined;
  const { joins, stay, abrupt } = churn;
  const leaving =
    stay === 'forever'
      ? 'nobody leaves'
      : `a peer stays ${figure(stay)} s, and ${percent(abrupt)} leave without a word`;
  return `Churn: on average ${figure(60 * joins)} join a minute, ${leaving}.`;
}

/** When a peer joined and left, where it did so in mid-match. */
export function comingsAndGoings({ joined_at_s, left_at_s = null, left }: PeerResult): string[] {
  return [
    ...(joined_at_s ? [`joined at ${seconds(joined_at_s)}`] : []),
    ...(left ? [`${left === 'abruptly' ? 'vanished' : 'left'} at ${seconds(left_at_s)}`] : []),
  ];
}

/** An honest peer that left without a word. To suspect it is right, so it needs no row of its own. */
export function merelyVanished({ role, left, falsely_convicted }: PeerResult): boolean {
  return role === 'honest' && left === 'abruptly' && !falsely_convicted;
}
