import { encodePacket } from '../protocol/codec.js';
import { TAG, words, type Bytes, type Identity } from '../protocol/crypto.js';
import { sealEnvelope, type Envelope } from '../protocol/envelope.js';
import * as wire from '../protocol/generated/wire.js';
import type { Match } from '../protocol/match.js';
import { commitmentTo, type Vote } from '../protocol/vote.js';

/** What a peer means to say as an epoch ends. */
export interface Draft {
  epoch: number;
  segment: Bytes;
  ticket: Bytes;
  calls: number[];
  /** To be committed to now, and revealed next time. */
  votes: { subject: Envelope; vote: Vote }[];
  abstentions: number[];
  /** The ballots of last time. */
  reveals: Bytes[];
  convicted: number[];
}

export interface Written {
  packet: Bytes;
  /** What the packet commits to. */
  ballots: Bytes[];
}

/** Turns a draft into a signed envelope. */
export type Author = (draft: Draft) => Written;

const SALT_BYTES = 16;

export function honestAuthor(match: Match, { index, signer, secret }: Identity): Author {
  return ({ epoch, segment, votes, ...said }) => {
    const ballots = votes.map(({ subject, vote }) => {
      const salt = match.crypto.hash(TAG.salt, match.id, words(epoch, subject.author), secret);
      return wire.Ballot.encode({
        subject: subject.header,
        vote,
        salt: salt.subarray(0, SALT_BYTES),
      });
    });
    const commitments = votes.map(({ subject }, i) => ({
      mover: subject.author,
      hash: commitmentTo(match, index, ballots[i]),
    }));
    const refereeing = wire.Refereeing.encode({ ...said, commitments });
    const envelope = sealEnvelope(match, signer, { author: index, epoch }, { segment, refereeing });
    return { packet: encodePacket({ envelope }), ballots };
  };
}
