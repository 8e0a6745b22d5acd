// With sectors, votes go only to those who sit on the same audit. These say who that is.
import type { Refereeing } from '../../protocol/envelope.js';
import type { Referee } from '../../referee/referee.js';
import type { Suspicion } from '../../referee/standings.js';

/** All who sit on an audit that the peer's own envelope of `epoch` speaks of. */
export function colleaguesOf(
  { audits, match }: Referee,
  epoch: number,
  said: Refereeing,
): number[] {
  const colleagues: number[] = [];
  const add = (mover: number, audited: number): void =>
    void colleagues.push(...(audits.find(mover, audited)?.committee ?? []));
  const committed = epoch - match.schedule.commitLag;
  for (const mover of said.calls) add(mover, epoch - 1);
  for (const { mover } of said.commitments) add(mover, committed);
  for (const mover of said.abstentions) add(mover, committed);
  for (const { subject } of said.ballots) add(subject.author, subject.epoch);
  return colleagues;
}

/** The colleagues whose envelopes of `epoch` owe a commitment or a reveal that has not come. */
export function unheardBy(referee: Referee, epoch: number): number[] {
  const { commitLag, revealLag } = referee.match.schedule;
  const unheard = new Set<number>();
  const look = (audited: number, step: Suspicion): void => {
    for (const audit of referee.audits.ofEpoch(audited)) {
      if (referee.isEjected(audit.mover)) continue;
      for (const [colleague, lacks] of audit.absentees())
        if (lacks === step) unheard.add(colleague);
    }
  };
  look(epoch - commitLag, 'no-commitment');
  look(epoch - revealLag, 'no-reveal');
  return [...unheard].filter((peer) => peer !== referee.self && !referee.isEjected(peer));
}

export function hasVoted(
  { audits }: Referee,
  voter: number,
  mover: number,
  epoch: number,
): boolean {
  return (
    audits.find(mover, epoch)?.votes.some(({ envelope }) => envelope.author === voter) ?? false
  );
}
