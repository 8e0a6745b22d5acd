import { TAG, type Bytes } from './crypto.js';
import type { Vote } from './generated/wire.js';
import type { Match } from './match.js';

export type { Vote };

export function sameVote(a: Vote, b: Vote): boolean {
  return a.firstBadTick === b.firstBadTick && a.checksum === b.checksum;
}

export function isViolation(vote: Vote): boolean {
  return vote.firstBadTick !== 0;
}

/** Bound to the referee's key, so that a copied commitment can never be opened. */
export function commitmentTo(match: Match, referee: number, ballot: Bytes): Bytes {
  return match.crypto.hash(TAG.commitment, match.id, match.members[referee].publicKey, ballot);
}
