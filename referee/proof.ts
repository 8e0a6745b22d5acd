import { equals } from 'uint8arrays/equals';
import type { Member } from '../protocol/charter.js';
import { encodePacket } from '../protocol/codec.js';
import { keyOf, NO_BYTES, type Bytes } from '../protocol/crypto.js';
import { admissionsOf, type Envelope, type Section, type Segment } from '../protocol/envelope.js';
import { Offence } from '../protocol/generated/wire.js';
import type { Match } from '../protocol/match.js';
import type { Proof } from '../protocol/packet.js';
import type { Update } from '../protocol/update.js';
import { checksumFor, isViolation, type Ballot, type Judgement } from '../protocol/vote.js';

export function accusedIn({ exhibits, updates }: Proof): number {
  return exhibits.at(0)?.author ?? updates[0].mover;
}

/** The accused, under the admission that the proof holds. */
export function memberIn({ exhibits, updates }: Proof): Member {
  return (exhibits.at(0) ?? updates[0]).member!;
}

function proofOf(offence: Offence, exhibits: Envelope[], updates: Update[] = []): Proof {
  return { offence, exhibits, updates };
}

export function badSegment(envelope: Envelope): Proof {
  return proofOf(Offence.BAD_SEGMENT, [envelope]);
}

export function brokenChain(envelope: Envelope, before?: Envelope): Proof {
  return proofOf(Offence.BROKEN_CHAIN, before ? [envelope, before] : [envelope]);
}

// Pairs are put in a fixed order, so that all who find one publish the same bytes, and gossip carries them once.

export function equivocation(a: Envelope, b: Envelope): Proof {
  return proofOf(Offence.EQUIVOCATION, a.key < b.key ? [a, b] : [b, a]);
}

/** Whether the two headers of one author cannot both be honest. */
export function conflict(a: Envelope, b: Envelope): boolean {
  if (a.epoch === b.epoch) return !a.sameHeader(b);
  const [earlier, later] = a.epoch < b.epoch ? [a, b] : [b, a];
  return earlier.fields.retired && !later.fields.retired;
}

export function doubleUpdate(a: Update, b: Update): Proof {
  return proofOf(Offence.DOUBLE_UPDATE, [], keyOf(a.state) < keyOf(b.state) ? [a, b] : [b, a]);
}

export function falseVote(referee: Envelope, mover: Envelope): Proof {
  return proofOf(Offence.FALSE_VOTE, [referee, mover]);
}

export function doubleVote(envelope: Envelope): Proof {
  return proofOf(Offence.DOUBLE_VOTE, [envelope]);
}

/** With no `update`, what is false is the segment's own hash of its updates. */
export function falseUpdate(envelope: Envelope, update?: Update): Proof {
  return proofOf(Offence.FALSE_UPDATE, [envelope], update && [update]);
}

/** What can be held against an envelope and the one `before` it, with nothing judged. */
export function faultInLink(envelope: Envelope, before?: Envelope): Proof | undefined {
  if (envelope.malformedSegment) return badSegment(envelope);
  const { segment, startsChain } = envelope;
  const comparable = segment && (startsChain || before?.segment);
  return comparable && !segment.continues(before?.segment)
    ? brokenChain(envelope, before)
    : undefined;
}

/** The sections that each exhibit must carry, in order. Any others are left out. */
const NEEDED: Record<Offence, Section[][]> = {
  BAD_SEGMENT: [['segment']],
  BROKEN_CHAIN: [['segment'], ['segment']],
  EQUIVOCATION: [[], []],
  FALSE_VOTE: [['refereeing'], ['segment']],
  DOUBLE_VOTE: [['refereeing']],
  FALSE_UPDATE: [['segment']],
  DOUBLE_UPDATE: [],
};
const MOST_UPDATES: Partial<Record<Offence, number>> = { FALSE_UPDATE: 1, DOUBLE_UPDATE: 2 };

export function encodeProof(proof: Proof): Bytes {
  const { offence, exhibits, updates } = proof;
  return encodePacket({
    proof: {
      offence,
      exhibits: exhibits.map((exhibit, i) => exhibit.excerpt(...NEEDED[offence][i])),
      updates: updates.map(({ signed }) => signed),
      snapshot: segmentIn(proof)?.snapshot ?? NO_BYTES,
      admissions: admissionsOf([...exhibits, ...updates]),
    },
  });
}

/** The segment that checking the proof judges, if any. */
export function segmentIn({ offence, exhibits }: Proof): Segment | undefined {
  if (offence === Offence.BAD_SEGMENT || offence === Offence.FALSE_UPDATE)
    return exhibits[0].segment;
  return offence === Offence.FALSE_VOTE ? exhibits[1].segment : undefined;
}

/** The flaw in a proof that may hold on another machine. */
export const UNDECIDED = 'its segment cannot be replayed on this machine';

/** Why the proof fails, or undefined if it convicts. It rests on signed bytes and the charter alone. */
export function flawIn(match: Match, proof: Proof): string | undefined {
  const { offence, exhibits, updates } = proof;
  const [first, second] = exhibits;
  const startsChain = offence === Offence.BROKEN_CHAIN && exhibits.at(0)?.startsChain;
  const needed = startsChain ? NEEDED.BAD_SEGMENT : NEEDED[offence];
  if (exhibits.length !== needed.length || updates.length > (MOST_UPDATES[offence] ?? 0))
    return 'it has the wrong number of exhibits';
  if (![...exhibits, ...updates].every((signed) => signed.authentic))
    return 'an exhibit is not what its author signed for this match';
  if (!exhibits.every((exhibit, i) => needed[i].every((section) => exhibit.has(section))))
    return 'an exhibit lacks a section';
  if (segmentIn(proof)?.movement.lacksSnapshot) return 'it lacks the snapshot of its segment';

  switch (offence) {
    case Offence.BAD_SEGMENT: {
      if (first.malformedSegment) return undefined;
      const judgement = first.segment?.movement.judge();
      if (judgement?.undecided) return UNDECIDED;
      return judgement && isViolation(judgement) ? undefined : 'the segment keeps the rules';
    }
    case Offence.BROKEN_CHAIN:
      return chainFlaw(first, exhibits.at(1));
    case Offence.EQUIVOCATION:
      if (first.sameHeader(second)) return 'the headers are the same';
      return first.author === second.author && conflict(first, second)
        ? undefined
        : 'the headers are for different slots';
    case Offence.FALSE_VOTE:
      if (falseBallot(match, first, second)) return undefined;
      return second.segment?.movement.judge().undecided
        ? UNDECIDED
        : 'the referee cast no false vote on that segment';
    case Offence.DOUBLE_VOTE:
      return first.refereeing?.doubleBallot ? undefined : 'the referee voted once on each segment';
    case Offence.FALSE_UPDATE: {
      const [{ segment }, update] = [first, updates.at(0)];
      const differs = segment && (update ? update.contradicts(segment) : !segment.bearsOutUpdates);
      return differs ? undefined : 'the segment does not contradict the update';
    }
    case Offence.DOUBLE_UPDATE: {
      const [a, b] = [updates[0], updates.at(1)];
      if (a.mover !== b?.mover || a.tick !== b.tick) return 'the updates are for different ticks';
      return equals(a.state, b.state) ? 'the updates are the same' : undefined;
    }
  }
}

function chainFlaw(envelope: Envelope, before?: Envelope): string | undefined {
  if (before && (before.author !== envelope.author || before.epoch !== envelope.epoch - 1))
    return 'the segments are not consecutive';
  if (!envelope.segment || (before && !before.segment)) return 'an exhibit holds no segment';
  return envelope.segment.continues(before?.segment) ? 'the chain is whole' : undefined;
}

/** Whether the referee's ballot on `subject` differs from the `truth`. It takes one hash. */
export function isFalse(
  match: Match,
  referee: Envelope,
  ballot: Ballot,
  subject: Envelope,
  truth: Judgement,
): boolean {
  if (truth.threw || truth.undecided) return false;
  if (ballot.firstBadTick !== truth.firstBadTick) return true;
  const { publicKey } = referee.member!;
  const { hashedFrom } = ballot;
  if (hashedFrom?.checksum === truth.checksum && hashedFrom.referee === publicKey) return false;
  if (ballot.checksum !== keyOf(checksumFor(match.crypto, publicKey, subject.hash, truth)))
    return true;
  ballot.hashedFrom = { checksum: truth.checksum, referee: publicKey };
  return false;
}

/** The referee's ballot on the mover's segment, if recomputing gives another vote. */
export function falseBallot(match: Match, referee: Envelope, mover: Envelope): Ballot | undefined {
  const ballots = referee.refereeing?.ballots.filter(({ header }) => header === mover.key) ?? [];
  if (ballots.length === 0 || !mover.segment) return undefined;
  const truth = mover.segment.movement.judge();
  return ballots.find((ballot) => isFalse(match, referee, ballot, mover, truth));
}
