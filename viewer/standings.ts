import type { Mark, MatchInfo, Standing } from './api.js';
import { presenceAt } from './stays.js';

/** Each peer's standing at a tick. The server and the pages both go by this. */
export function standingsAt(marks: Iterable<Mark>, peers: number, tick: number): Standing[] {
  const standings = new Array<Standing>(peers).fill('clear');
  for (const mark of marks) {
    if (mark.tick > tick || standings[mark.peer] === 'convicted') continue;
    if (mark.kind === 'conviction') standings[mark.peer] = 'convicted';
    if (mark.kind === 'suspicion' && tick < mark.until_tick) standings[mark.peer] = 'suspected';
  }
  return standings;
}

/** Whether a ship has no place in the race, for the leaderboard and the pilot alike. */
export function isOut(ship: MatchInfo['ships'][number], standing: Standing, tick: number): boolean {
  return standing === 'convicted' || presenceAt(ship, tick) !== 'here';
}
