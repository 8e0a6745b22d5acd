// How much of a match one referee sees. Where everyone hears everyone, it sees all. With sectors it
// sees the audits that it sits on, and the chains that it keeps.
import type { Match } from '../protocol/match.js';
import type { Archive } from './archive.js';
import type { Audit, Audits } from './audit.js';
import type { Roster } from './roster.js';
import type { Standings } from './standings.js';

/** What a referee knows. */
export interface Records {
  readonly match: Match;
  readonly self: number;
  readonly roster: Roster;
  readonly archive: Archive;
  readonly audits: Audits;
  readonly standings: Standings;
  /** The last epoch that has ended here. This peer's calls for the one before it are out. */
  readonly epoch: number;
  isEjected(peer: number): boolean;
  /** The mover's public seats, past those that this peer knows to be gone. */
  committee(mover: number, epoch: number): readonly number[];
  sitsOn(mover: number, epoch: number): boolean;
}

export interface Scope {
  /** The audit that another peer speaks of, unless it is none of this peer's business. */
  auditOf(mover: number, epoch: number): Audit | undefined;
  /** Whether this peer holds the mover's chain without having seen the votes on it. */
  keepsChainOf(mover: number): boolean;
  /** Frees what is kept for only a few epochs. */
  forgetRecent(): void;
}

export function scopeOf(records: Records): Scope {
  return records.match.sectors ? sectorScope(records) : wholeScope(records);
}

function wholeScope({ audits }: Records): Scope {
  return {
    auditOf: (mover, epoch) => audits.open(mover, epoch),
    keepsChainOf: () => false,
    forgetRecent: () => undefined,
  };
}

function sectorScope(records: Records): Scope {
  const { self, archive, audits, standings } = records;
  const keepsChainOf = (mover: number): boolean => mover !== self && archive.follows(mover);
  return {
    auditOf(mover, epoch) {
      const known = audits.find(mover, epoch);
      if (known) return known;
      const recent = epoch >= Math.max(0, records.epoch - archive.unchainedEpochs);
      const sits = recent && records.sitsOn(mover, epoch);
      const looksBack = !sits && keepsChainOf(mover) && standings.isConvicted(mover);
      return sits || looksBack ? audits.open(mover, epoch) : undefined;
    },
    keepsChainOf,
    forgetRecent() {
      audits.freeBefore(records.epoch - archive.unchainedEpochs);
      archive.forgetUnchained(records.epoch);
    },
  };
}
