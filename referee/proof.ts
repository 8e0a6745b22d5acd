import { encodePacket } from '../protocol/codec.js';
import type { Bytes } from '../protocol/crypto.js';
import type { Ballot, Commitment, Envelope, Section, Segment } from '../protocol/envelope.js';
import { Offence } from '../protocol/generated/wire.js';
import type { Proof } from '../protocol/packet.js';
import type { Update } from '../protocol/update.js';
import { isViolation, sameVote } from '../protocol/vote.js';

export function accusedIn(proof: Proof): number {
  return proof.exhibits[0].author;
}

export function badSegment(envelope: Envelope): Proof {
  return { offence: Offence.BAD_SEGMENT, exhibits: [envelope] };
}

export function brokenChain(envelope: Envelope, before?: Envelope): Proof {
  return { offence: Offence.BROKEN_CHAIN, exhibits: before ? [envelope, before] : [envelope] };
}

export function equivocation(a: Envelope, b: Envelope): Proof {
  // In a fixed order, so that all who find it publish the same bytes and gossip carries them once.
  const differs = a.header.payload.findIndex((byte, i) => byte !== b.header.payload[i]);
  const exhibits = a.header.payload[differs] < b.header.payload[differs] ? [a, b] : [b, a];
  return { offence: Offence.EQUIVOCATION, exhibits };
}

export function falseVote(referee: Envelope, mover: Envelope): Proof {
  return { offence: Offence.FALSE_VOTE, exhibits: [referee, mover] };
}

export function doubleVote(envelope: Envelope): Proof {
  return { offence: Offence.DOUBLE_VOTE, exhibits: [envelope] };
}

export function falseUpdate(envelope: Envelope, update: Update): Proof {
  return { offence: Offence.FALSE_UPDATE, exhibits: [envelope], update };
}

/** The sections that each exhibit must carry, in order. Any others are left out. */
const NEEDED: Record<Offence, Section[][]> = {
  BAD_SEGMENT: [['segment']],
  BROKEN_CHAIN: [['segment'], ['segment']],
  EQUIVOCATION: [[], []],
  FALSE_VOTE: [['refereeing'], ['segment']],
  DOUBLE_VOTE: [['refereeing']],
  FALSE_UPDATE: [['segment']],
};

export function encodeProof({ offence, exhibits, update }: Proof): Bytes {
  return encodePacket({
    proof: {
      offence,
      exhibits: exhibits.map((exhibit, i) => exhibit.excerpt(...NEEDED[offence][i])),
      update: offence === Offence.FALSE_UPDATE ? update?.signed : undefined,
    },
  });
}

/** The segment that checking the proof judges, if any. */
export function segmentIn({ offence, exhibits }: Proof): Segment | undefined {
  if (offence === Offence.BAD_SEGMENT) return exhibits[0].segment;
  return offence === Offence.FALSE_VOTE ? exhibits.at(1)?.segment : undefined;
}

/** Why the proof fails, or undefined if it convicts. It rests on signed bytes and the charter alone. */
export function flawIn(proof: Proof): string | undefined {
  const { offence, exhibits } = proof;
  const [first] = exhibits;
  const needed =
    offence === Offence.BROKEN_CHAIN && first.epoch === 0 ? NEEDED.BAD_SEGMENT : NEEDED[offence];
  if (exhibits.length !== needed.length) return 'it has the wrong number of exhibits';
  if (!exhibits.every((exhibit) => exhibit.authentic))
    return 'an exhibit is not what its author signed for this match';
  if (!exhibits.every((exhibit, i) => needed[i].every((section) => exhibit.has(section)))) {
    return 'an exhibit lacks a section';
  }

  switch (offence) {
    case Offence.BAD_SEGMENT: {
      const bad =
        first.malformedSegment || (first.segment && isViolation(first.segment.movement.judge()));
      return bad ? undefined : 'the segment keeps the rules';
    }
    case Offence.BROKEN_CHAIN:
      return chainFlaw(first, exhibits.at(1));
    case Offence.EQUIVOCATION:
      if (first.author !== exhibits[1].author || first.epoch !== exhibits[1].epoch)
        return 'the headers are for different slots';
      return first.sameHeader(exhibits[1]) ? 'the headers are the same' : undefined;
    case Offence.FALSE_VOTE:
      return falseBallot(first, exhibits[1])
        ? undefined
        : 'the referee cast no false vote on that segment';
    case Offence.DOUBLE_VOTE:
      return doublyJudged(first) === undefined ? 'the referee voted once on each mover' : undefined;
    case Offence.FALSE_UPDATE:
      if (!proof.update?.authentic) return 'the update is not what its mover signed for this match';
      return first.segment && proof.update.contradictionIn(first.segment)
        ? undefined
        : 'the segment does not contradict the update';
  }
}

function chainFlaw(envelope: Envelope, before?: Envelope): string | undefined {
  if (before && (before.author !== envelope.author || before.epoch !== envelope.epoch - 1)) {
    return 'the segments are not consecutive';
  }
  if (!envelope.segment || (before && !before.segment)) return 'an exhibit holds no segment';
  return envelope.segment.continues(before?.segment) ? 'the chain is whole' : undefined;
}

/** The referee's ballot on the mover's segment, if recomputing gives another vote. */
export function falseBallot(referee: Envelope, mover: Envelope): Ballot | undefined {
  if (!mover.segment) return undefined;
  const truth = mover.segment.movement.judge();
  return referee.refereeing?.ballots.find(
    ({ subject, vote }) => subject.sameSegment(mover) && !sameVote(vote, truth),
  );
}

/** A mover on whom the envelope has two different commitments, or two different ballots. */
export function doublyJudged({ refereeing }: Envelope): number | undefined {
  if (!refereeing) return undefined;
  const reveals = refereeing.ballots.map(({ subject, commitment }) => ({
    mover: subject.author,
    hash: commitment,
  }));
  return conflictIn(refereeing.commitments) ?? conflictIn(reveals);
}

function conflictIn(entries: readonly Commitment[]): number | undefined {
  return entries.find((a, i) =>
    entries.some((b, j) => j < i && a.mover === b.mover && a.hash !== b.hash),
  )?.mover;
}
