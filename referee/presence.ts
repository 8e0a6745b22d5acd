// Who has fallen silent, in one referee's eyes, and so whose seats others take.
import type { Gone } from '../protocol/election.js';
import type { Envelope } from '../protocol/envelope.js';
import type { RefereeOutput } from './output.js';
import type { Records } from './scope.js';

/** An author of which nothing has come for this many epochs or seconds is taken to be gone. */
const SILENCE = 3;
/** In an open match, one that is silent for this many is sent and asked for little, until it is heard again. */
export const ABSENCE = 15;

interface PresenceContext extends Records {
  readonly output: Pick<RefereeOutput, 'absent' | 'retired'>;
  compare(header: Envelope): void;
}

/** As `Gone`, it holds the silent and the ejected. */
export class Presence implements Gone {
  /** The followed authors that were silent as the last epoch ended, and are not ejected. */
  readonly silent = new Set<number>();

  constructor(private readonly referee: PresenceContext) {}

  has(peer: number): boolean {
    return this.silent.has(peer) || this.referee.isEjected(peer);
  }

  get size(): number {
    const { match, standings } = this.referee;
    return this.silent.size + (match.rules.eject ? standings.convictions : 0);
  }

  goneIn(epoch: number): Gone {
    const { match, roster } = this.referee;
    if (!match.open) return this;
    const has = (peer: number): boolean => this.has(peer) || !roster.sits(peer, epoch);
    const count = (): number => this.countGone(match.membersBy(epoch), has);
    return {
      has,
      get size() {
        return count();
      },
    };
  }

  /** Of the first `members`. It asks only about those that may be gone, since the roster may be large. */
  private countGone(members: number, isGone: (peer: number) => boolean): number {
    const { roster, standings } = this.referee;
    const known = Math.min(members, roster.size);
    const candidates = new Set([...this.silent, ...standings.convicted, ...roster.departed]);
    return members - known + [...candidates].filter((peer) => peer < known && isGone(peer)).length;
  }

  endEpoch(): void {
    const { referee, silent } = this;
    const recent = referee.epoch - 1 - referee.match.schedule.atLeast(SILENCE);
    silent.clear();
    referee.archive.histories.forEach(({ newest }, peer) => {
      if (newest < recent && !referee.isEjected(peer)) silent.add(peer);
    });
  }

  /** In an open match: sets aside those who have long been silent. Only a punctual peer can tell who has. */
  markAbsent(): void {
    const { match, archive, roster, self } = this.referee;
    const expected = [...archive.histories.keys()].filter((peer) => !roster.isAbsent(peer));
    // With sectors all take a keeper's word, so one that hears few takes itself to be cut off.
    if (
      match.sectors &&
      2 * expected.filter((peer) => this.silent.has(peer)).length > expected.length
    )
      return;
    archive.histories.forEach((history, peer) => {
      if (peer === self || this.isRecent(history.newest)) return;
      history.trim();
      if (!roster.isAbsent(peer)) this.setAside(peer);
    });
  }

  setAside(peer: number): void {
    const { roster, output, epoch } = this.referee;
    roster.markAbsent(peer, epoch);
    output.absent?.(peer, true);
  }

  /** Whether the member can keep others' chains and sectors, as the current epoch ends. */
  readonly serves = (peer: number): boolean => {
    const { referee } = this;
    const { match, roster, epoch } = referee;
    const begun = match.firstEpochOf(peer) <= Math.max(0, epoch);
    return begun && roster.isPresent(peer, epoch) && !referee.isEjected(peer);
  };

  /** In an open match: takes each authentic envelope. */
  hear(envelope: Envelope): void {
    const { referee } = this;
    const { archive, roster, output } = referee;
    const { author, epoch, fields } = envelope;
    if (fields.retired && roster.takeFarewell(envelope)) {
      for (const held of archive.histories.get(author)?.all ?? []) referee.compare(held);
      output.retired?.(envelope);
    }
    if (this.isRecent(epoch) && roster.markPresent(author)) output.absent?.(author, false);
  }

  /** Whether an envelope of this epoch shows that its author is present. */
  isRecent(epoch: number): boolean {
    return epoch >= this.referee.epoch - this.referee.match.schedule.atLeast(ABSENCE);
  }
}
