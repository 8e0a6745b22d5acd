import type { Mark, Standing } from '../api.js';

/** By peer. */
export function standingsAt(marks: readonly Mark[], peers: number, tick: number): Standing[] {
  const standings = new Array<Standing>(peers).fill('clear');
  for (const mark of marks) {
    if (mark.tick > tick || standings[mark.peer] === 'convicted') continue;
    if (mark.kind === 'conviction') standings[mark.peer] = 'convicted';
    if (mark.kind === 'suspicion' && tick < mark.until_tick) standings[mark.peer] = 'suspected';
  }
  return standings;
}
