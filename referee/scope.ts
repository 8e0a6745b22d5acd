// How much of a match one referee sees. Where everyone hears everyone, it sees all. With sectors it
// sees the audits that it sits on, and the chains that it keeps.
import type { Ballot, Segment } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import type { Sectors } from '../protocol/sectors.js';
import type { Archive } from './archive.js';
import type { Audit, Audits } from './audit.js';
import type { Standings } from './standings.js';

/** What a referee knows. */
export interface Records {
  readonly match: Match;
  readonly self: number;
  readonly archive: Archive;
  readonly audits: Audits;
  readonly standings: Standings;
  /** The last epoch that has ended here. This peer's ticket for the one before it is out. */
  readonly epoch: number;
}

export interface Scope {
  /** Who holds a mover's segments for certain, besides the mover. */
  keepersOf(mover: number): readonly number[];
  /** The audit that `author` speaks of, unless this peer would not be sent all that is said there. */
  auditFor(author: number, mover: number, epoch: number): Audit | undefined;
  /** Whether the ballot has come before, by another way. */
  isRepeat(audit: Audit, ballot: Ballot): boolean;
  /** Whether a vote on the mover may come with no commitment seen before it, through no fault of its voter. */
  missesCommitmentsOn(mover: number): boolean;
  /** Whether this peer holds the mover's chain without having seen the votes on it. */
  keepsChainOf(mover: number): boolean;
  /** Whether the segment has come only now because this peer asked for it after its call. */
  fetchedToVote(segment: Segment): boolean;
  /** Frees what is kept for only a few epochs. */
  forgetRecent(): void;
}

/** The authors whose whole chains a peer holds. */
export function followedBy({ sectors, members }: Match, self: number): number[] {
  return sectors ? [self, ...sectors.keptBy(self)] : [...members.keys()];
}

export function scopeOf(records: Records): Scope {
  const { sectors } = records.match;
  return sectors ? sectorScope(records, sectors) : wholeScope(records);
}

function wholeScope({ audits }: Records): Scope {
  return {
    keepersOf: () => [],
    auditFor: (_author, mover, epoch) => audits.open(mover, epoch),
    isRepeat: () => false,
    missesCommitmentsOn: () => false,
    keepsChainOf: () => false,
    fetchedToVote: () => false,
    forgetRecent: () => undefined,
  };
}

function sectorScope(records: Records, sectors: Sectors): Scope {
  const { match, self, archive, audits, standings } = records;
  const { election, schedule } = match;
  const oldestRecent = (): number => records.epoch - schedule.unchainedEpochs;
  return {
    keepersOf: (mover) => sectors.keepersOf(mover),
    auditFor(author, mover, epoch) {
      if (author === self) return audits.open(mover, epoch);
      if (epoch < 0) return undefined;
      // A cleared audit would have votes and no commitments. Only a keeper that looks back wants that.
      const cleared = epoch < oldestRecent();
      if (!cleared && election.holdsPublicSeat(self, mover, epoch))
        return audits.open(mover, epoch);
      const wanted = cleared
        ? archive.follows(mover) && standings.isConvicted(mover)
        : audits.find(mover, epoch) !== undefined;
      const seated = wanted && election.holdsPublicSeat(author, mover, epoch);
      return seated ? audits.open(mover, epoch) : undefined;
    },
    isRepeat: (audit, ballot) => audit.holds(ballot),
    // A keeper that looks back at a convicted mover fetches the votes alone.
    missesCommitmentsOn: (mover) => standings.isConvicted(mover),
    keepsChainOf: (mover) => mover !== self && archive.follows(mover),
    fetchedToVote: ({ envelope: { author, epoch } }) =>
      epoch === records.epoch - schedule.commitLag + 1 &&
      !archive.follows(author) &&
      (audits.find(author, epoch)?.hasCalled(self) ?? false),
    forgetRecent() {
      audits.freeBefore(oldestRecent());
      archive.forgetUnchainedBefore(oldestRecent());
    },
  };
}
