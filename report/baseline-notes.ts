import { hasServer } from '../sim/baselines/architectures.js';
import type { Result } from '../sim/score/result.js';

const LIES = {
  acquit: 'it lets cheaters be',
  frame: 'it convicts honest clients',
};

/** What a reader must know before comparing the baselines' columns, a sentence or two each. */
export function baselineNotes({ scenario, baselines }: Result): string[] {
  const { proxies, lie, crash } = scenario.server;
  const notes: string[] = [];
  if (Object.keys(baselines).length === 0) return notes;
  if (baselines.central && proxies > 0)
    notes.push(`The central server is behind ${proxies === 1 ? 'a proxy' : `${proxies} proxies`}.`);
  const { check_time: checkTime } = scenario.referees;
  if (checkTime > 0 && scenario.baselines.some(hasServer))
    notes.push(`A peer checks on one core, and a trusted node on ${scenario.server.cores}.`);
  if (lie !== 'none')
    notes.push(
      `Each baseline's trusted node is corrupt: ${LIES[lie]}. It counts as a lying referee.`,
    );
  if (crash && crash.duration > 0) {
    notes.push(
      `Each baseline's trusted node is down from ${crash.start} s, for ${crash.duration} s.`,
    );
    if (baselines.central ?? baselines.authoritative)
      notes.push('A tick that a server never delivers counts as delayed until the match ends.');
  }
  if (baselines.authoritative && scenario.cheaters.some(({ count }) => count > 0)) {
    notes.push(
      lie === 'acquit'
        ? 'Under the authoritative server, movement cheats work only because it allows them.'
        : 'The authoritative server has no cheater to miss: it moves every player itself, from the inputs.',
      'Cheats on messages are not played against it.',
    );
  }
  if (baselines.lockstep && scenario.cheaters.some(({ count }) => count > 0))
    notes.push(
      'In lockstep a cheat changes only the cheater’s own copy of the world. Checksums show that, and not whose copy is wrong, so nobody is convicted or placed.',
    );
  return notes;
}
