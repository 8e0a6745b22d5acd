import { keyOf, TAG, type Bytes } from './crypto.js';
import { tryDecode } from './codec.js';
import type { Envelope } from './envelope.js';
import * as wire from './generated/wire.js';
import type { Match } from './match.js';

export type Vote = wire.Vote;

/** A revealed vote. */
export interface Ballot {
  /** The mover's header alone, with no sections. Its signature is not yet checked. */
  subject: Envelope;
  vote: Vote;
  /** What its referee must have committed to, as a key. */
  commitment: string;
}

export interface Commitment {
  mover: number;
  /** As a key. */
  hash: string;
}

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

export function decodeBallot(
  match: Match,
  referee: number,
  bytes: Bytes,
  readHeader: (header?: wire.Signed) => Envelope | undefined,
): Ballot | undefined {
  const message = tryDecode(wire.Ballot, bytes);
  const subject = readHeader(message?.subject);
  if (!message?.vote || !subject) return undefined;
  return { subject, vote: message.vote, commitment: keyOf(commitmentTo(match, referee, bytes)) };
}
