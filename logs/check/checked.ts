import type { Profile } from './profile.js';
import type { Judgement } from './result.js';

/** What came of one file. */
export interface CheckedTrack {
  tracks: { id: string; judgement: Judgement; profile?: Profile }[];
  assumptions: string[];
  warnings: string[];
  /** Rows that may be movement, and were left out. */
  unread: string[];
}
