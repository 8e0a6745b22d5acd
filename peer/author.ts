import { encodePacket } from '../protocol/codec.js';
import { NO_BYTES, type Bytes, type Identity } from '../protocol/crypto.js';
import { sealEnvelope, type Envelope } from '../protocol/envelope.js';
import type { Claim } from '../protocol/game.js';
import * as wire from '../protocol/generated/wire.js';
import type { Match } from '../protocol/match.js';
import { checksumFor, type Subject, type Vote } from '../protocol/vote.js';

/** A vote that is about to be signed. */
export interface DraftVote {
  subject: Envelope;
  vote: Vote;
  /** What is signed in place of the vote's own checksum. */
  checksum: Bytes;
}

/** What a peer means to say under one header. */
export interface Draft {
  epoch: number;
  /** Set on votes that do not wait for the next envelope. */
  urgent?: boolean;
  segment?: Bytes;
  claim?: Claim;
  retired?: boolean;
  ticket?: Bytes;
  calls: number[];
  votes: DraftVote[];
  abstentions: Subject[];
  convicted: number[];
  admissions?: number;
}

export const NOTHING_SAID = { calls: [], votes: [], abstentions: [], convicted: [] };

export interface Written {
  packet: Bytes;
  /** The votes that the packet holds. */
  votes: readonly DraftVote[];
}

/** Signs a draft. */
export type Author = (draft: Draft) => Written;

export function draftVote(match: Match, referee: number, subject: Envelope, vote: Vote): DraftVote {
  const { publicKey } = match.member(referee);
  return { subject, vote, checksum: checksumFor(match.crypto, publicKey, subject.hash, vote) };
}

export function honestAuthor(match: Match, { index, signer }: Identity): Author {
  return (draft) => {
    const { epoch, urgent, segment = NO_BYTES, claim, retired, votes, abstentions } = draft;
    const refereeing = wire.Refereeing.encode({
      ticket: draft.ticket,
      calls: draft.calls,
      convicted: draft.convicted,
      admissions: draft.admissions,
      ballots: votes.map(({ subject, vote, checksum }) => ({
        mover: subject.author,
        age: epoch - subject.epoch,
        subject: subject.hash,
        firstBadTick: vote.firstBadTick,
        checksum,
      })),
      abstentions: abstentions.map((one) => ({ mover: one.mover, age: epoch - one.epoch })),
    });
    const header = { author: index, epoch, urgent, retired, ...claim };
    const envelope = sealEnvelope(match, signer, header, { segment, refereeing });
    return { packet: encodePacket(urgent ? { votes: envelope } : { envelope }), votes };
  };
}
