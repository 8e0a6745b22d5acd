import type { MatchInfo } from './api.js';

/** Where a ship is in its stay at a tick. The server and the pages both go by this. */
export function presenceAt(
  { first_tick = 0, last_tick = Infinity }: MatchInfo['ships'][number],
  tick: number,
): 'coming' | 'here' | 'left' {
  if (tick < first_tick) return 'coming';
  return tick > last_tick ? 'left' : 'here';
}
