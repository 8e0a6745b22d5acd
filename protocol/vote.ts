import { HASH_BYTES, keyOf, TAG, words, type Bytes, type Crypto } from './crypto.js';
import type { Judgement, Vote } from './game.js';
import type * as wire from './generated/wire.js';
import { LIMITS } from './limits.js';

export type { Judgement, Vote };

const CHECKSUM_BYTES = 8;

/** One mover's epoch. */
export interface Subject {
  mover: number;
  epoch: number;
}

/** A vote as it is signed. */
export interface Ballot extends Subject {
  /** The hash of the header that it is on, as a key. */
  header: string;
  firstBadTick: number;
  /** As a key. */
  checksum: string;
  /** Once a colleague has hashed it: the vote's own checksum that gives this one, under that key. */
  hashedFrom?: { checksum: number; referee: Bytes };
}

/** What a peer says of others under one header. Each mover has a place that the roster may have. */
export interface Refereeing {
  ticket: Bytes;
  /** Of the epoch before the header's. */
  calls: number[];
  ballots: Ballot[];
  /** A ballot that differs from an earlier one on the same segment. */
  doubleBallot?: Ballot;
  abstentions: Subject[];
  convicted: number[];
  admissions: number;
}

export function isViolation({ firstBadTick }: Pick<Vote, 'firstBadTick'>): boolean {
  return firstBadTick !== 0;
}

export function sameVote(a: Vote, b: Vote): boolean {
  return a.firstBadTick === b.firstBadTick && a.checksum === b.checksum;
}

/** What a referee signs in place of the vote's own checksum. Under another key it is false, so it cannot be copied. */
export function checksumFor(crypto: Crypto, referee: Bytes, header: Bytes, vote: Vote): Bytes {
  return crypto.hash(TAG.checksum, referee, header, words(vote.checksum)).slice(0, CHECKSUM_BYTES);
}

export function sameBallot(a: Ballot, b: Ballot): boolean {
  return a.header === b.header && a.firstBadTick === b.firstBadTick && a.checksum === b.checksum;
}

/** The section under a header of `epoch`. Undefined if it is malformed. */
export function readRefereeing(
  peers: number,
  epoch: number,
  message: wire.Refereeing,
): Refereeing | undefined {
  const { ticket, calls, convicted, admissions } = message;
  const named = [...message.ballots, ...message.abstentions];
  const sound =
    [...calls, ...convicted].every((peer) => peer < peers) &&
    named.every(({ mover, age }) => mover < peers && age <= Math.min(epoch, LIMITS.voteAge)) &&
    message.ballots.every(
      ({ subject, checksum }) =>
        subject.length === HASH_BYTES && checksum.length === CHECKSUM_BYTES,
    );
  if (!sound) return undefined;
  const ballots = message.ballots.map(({ mover, age, subject, firstBadTick, checksum }) => ({
    mover,
    epoch: epoch - age,
    header: keyOf(subject),
    firstBadTick,
    checksum: keyOf(checksum),
    hashedFrom: undefined,
  }));
  const abstentions = message.abstentions.map(({ mover, age }) => ({ mover, epoch: epoch - age }));
  const first = new Map(ballots.toReversed().map((ballot) => [ballot.header, ballot]));
  const doubleBallot = ballots.find((ballot) => !sameBallot(ballot, first.get(ballot.header)!));
  return { ticket, calls, ballots, doubleBallot, abstentions, convicted, admissions };
}
