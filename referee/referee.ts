import type { Ballot, Envelope, Refereeing, Segment } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import type { Proof } from '../protocol/packet.js';
import { Archive } from './archive.js';
import { Audits } from './audit.js';
import { MajorityTally } from './majority-tally.js';
import type { Grounds, MajorityVerdict, RefereeOutput } from './output.js';
import { ProofTally } from './proof-tally.js';
import { accusedIn, doubleVote, doublyJudged, encodeProof, equivocation } from './proof.js';
import { scopeOf, type Scope } from './scope.js';
import { Standings, type Suspicion } from './standings.js';
import type { Tally, TallyContext } from './tally.js';

/** One peer's judgement of all the others, from the envelopes that reach it. */
export class Referee implements TallyContext {
  readonly standings = new Standings();
  readonly archive: Archive;
  readonly audits: Audits;
  readonly scope: Scope;
  readonly tally: Tally;
  epoch = -1;

  constructor(
    readonly match: Match,
    readonly self: number,
    readonly output: RefereeOutput,
    /** The authors whose whole chains it holds. */
    followed: readonly number[] = [...match.members.keys()],
  ) {
    this.archive = new Archive(match, followed);
    this.audits = new Audits(match);
    this.scope = scopeOf(this);
    this.tally = match.rules.majority ? new MajorityTally(this) : new ProofTally(this);
  }

  /**
   * Takes a complete envelope. With sectors `refereeing` is unset, and comes through `receiveVotes`.
   * Returns true if the envelope is new, and so should be relayed.
   */
  receive(envelope: Envelope, refereeing?: Refereeing): boolean {
    const { author } = envelope;
    // Even an ejected mover's segment is evidence against those who voted on it.
    this.tally.received?.(envelope);
    this.compare(envelope);
    const added = this.isEjected(author) ? undefined : this.archive.add(envelope);
    if (!added) return false;

    const { accepted, proofs } = added;
    if (this.standings.isConvicted(author)) this.tally.lookBackAt?.(author, accepted);
    if (refereeing && doublyJudged(envelope) !== undefined) proofs.push(doubleVote(envelope));
    for (const proof of proofs) this.convict(proof);
    for (const segment of accepted) {
      this.output.accepted(segment);
      // A citation may show what an accomplice signed for this mover alone.
      for (const cited of segment.cited) this.compare(cited);
    }
    const late = accepted.filter(
      (segment) => segment.envelope.epoch < this.epoch && !this.scope.fetchedToVote(segment),
    );
    if (late.length > 0 && author !== this.self) this.tally.cameLate?.(late);
    if (refereeing) this.record(envelope, refereeing);
    return true;
  }

  /** Takes what an authentic envelope says of others, apart from its segment. It may come more than once. */
  receiveVotes(votes: Envelope, refereeing: Refereeing): void {
    this.compare(votes);
    if (this.isEjected(votes.author)) return;
    if (doublyJudged(votes) !== undefined) this.convict(doubleVote(votes));
    this.record(votes, refereeing);
  }

  /**
   * Closes the audits that are due as `epoch` ends. Unless `punctual`, this peer was itself held
   * up, has yet to read what the others sent, and blames nobody for what seems to be missing.
   */
  endEpoch(epoch: number, punctual: boolean): void {
    const { revealLag, retainedEpochs } = this.match.schedule;
    this.epoch = epoch;
    for (const peer of this.standings.wearOff(epoch)) this.output.cleared?.(peer);
    for (const audit of this.audits.ofEpoch(epoch - 1 - revealLag)) {
      this.tally.closed?.(audit);
      if (!punctual || this.isEjected(audit.mover)) continue;
      for (const [referee, reason] of audit.absentees()) this.suspect(referee, reason);
    }
    this.audits.forgetBefore(epoch - retainedEpochs);
    this.scope.forgetRecent();
    if (punctual) this.suspectHoles(epoch - 1);
  }

  // ---- What this peer may and must judge ----

  /** The segment, if it can be audited here. */
  auditable(mover: number, epoch: number): Segment | undefined {
    return this.isEjected(mover) ? undefined : this.archive.accepted(mover, epoch);
  }

  /** The envelopes of `epoch` that a segment may cite: accepted, and not by an ejected mover. */
  citable(epoch: number, among: readonly number[] = this.archive.authorsIn(epoch)): Envelope[] {
    return among.flatMap((mover) => this.auditable(mover, epoch)?.envelope ?? []);
  }

  /** The segments of `epoch` on which this peer must commit now. `calls` are its own, not yet sent. */
  duties(epoch: number, calls: readonly number[]): Segment[] {
    const { auditsAll } = this.match.schedule;
    const segments: Segment[] = [];
    const movers = auditsAll
      ? this.archive.authorsIn(epoch)
      : Array.from(this.audits.ofEpoch(epoch), ({ mover }) => mover).sort((a, b) => a - b);
    for (const mover of movers) {
      const segment = this.auditable(mover, epoch);
      if (!segment) continue;
      const audit = auditsAll ? this.audits.open(mover, epoch) : this.audits.find(mover, epoch);
      if (audit?.expectCommitments().includes(this.self) || calls.includes(mover))
        segments.push(segment);
    }
    return segments;
  }

  /** The movers of `epoch` on which this peer holds a public seat, or has `called`, and has no segment to judge. */
  lacking(epoch: number, called: readonly number[] = []): number[] {
    if (!this.match.schedule.inPlay(epoch)) return [];
    const seats = new Set([...this.match.election.publicMovers(this.self, epoch), ...called]);
    return [...seats].filter(
      (mover) => this.expectsSegment(mover, epoch) && !this.auditable(mover, epoch),
    );
  }

  /** Whether a segment is due from the mover. */
  expectsSegment(mover: number, epoch: number): boolean {
    return !this.isEjected(mover) && this.match.ticksDueIn(mover, epoch) > 0;
  }

  // ---- Standings ----

  isEjected(peer: number): boolean {
    return this.match.rules.eject && this.standings.isConvicted(peer);
  }

  /** Every other peer that has not been ejected. */
  playingBesides(peer: number): number[] {
    return [...this.match.members.keys()].filter(
      (other) => other !== peer && !this.isEjected(other),
    );
  }

  /** `proof` must have no flaw. `found` is false where it came from another peer. */
  convict(proof: Proof, found = true): void {
    const accused = accusedIn(proof);
    if (this.standings.isConvicted(accused)) return;
    const packet = this.match.cache.proof(proof, () => encodeProof(proof));
    this.recordConviction(accused, { proof: packet }, found);
  }

  /** On the word of a majority, or of a trusted server. */
  convictUnproven(peer: number, majority?: MajorityVerdict): void {
    if (!this.standings.isConvicted(peer)) this.recordConviction(peer, { majority }, false);
  }

  suspect(peer: number, reason: Suspicion): void {
    if (peer !== this.self && this.standings.suspect(peer, this.epoch))
      this.output.suspected(peer, reason);
  }

  suspectHoles(dueEpoch: number): void {
    this.archive.histories.forEach((history, peer) => {
      if (history.next <= dueEpoch) this.suspect(peer, 'late');
    });
  }

  /**
   * Suspects a mover that passed through a player that it did not cite. A lost packet could cause
   * that, so it is no proof. `owed` limits the players that are checked.
   */
  suspectOmission({ envelope, cited, movement }: Segment, owed?: readonly number[]): void {
    const { citationLag } = this.match.game;
    if (citationLag === undefined) return;
    const known = [envelope, ...cited].map(({ author }) => author);
    const uncited = this.citable(envelope.epoch - citationLag, owed)
      .filter(({ author }) => !known.includes(author))
      .map(({ fields }) => fields);
    if (movement.passesThrough(uncited)) this.suspect(envelope.author, 'uncited');
  }

  private recordConviction(peer: number, grounds: Grounds, found: boolean): void {
    this.standings.convict(peer, grounds.proof);
    this.output.convicted(peer, grounds, found);
    this.tally.convicted?.(peer);
  }

  /** Convicts the author of an authentic `header`, if another is held for its epoch. */
  private compare(header: Envelope): void {
    const held = this.archive.get(header.author, header.epoch);
    if (held && !held.sameHeader(header)) this.convict(equivocation(held, header));
  }

  // ---- Audits ----

  private record(envelope: Envelope, said: Refereeing): void {
    const { author, epoch } = envelope;
    const { scope } = this;
    const committed = epoch - this.match.schedule.commitLag;
    for (const mover of said.calls) scope.auditFor(author, mover, epoch - 1)?.call(author);
    for (const { mover, hash } of said.commitments)
      scope.auditFor(author, mover, committed)?.commit(author, hash);
    for (const mover of said.abstentions) scope.auditFor(author, mover, committed)?.abstain(author);
    for (const ballot of said.ballots) this.recordBallot(envelope, ballot);
  }

  private recordBallot(envelope: Envelope, ballot: Ballot): void {
    const { subject } = ballot;
    const audit = this.scope.auditFor(envelope.author, subject.author, subject.epoch);
    if (!audit || this.scope.isRepeat(audit, ballot)) return;
    const known =
      this.archive.get(subject.author, subject.epoch) ?? audit.votes.at(0)?.ballot.subject;
    if (!known?.sameHeader(subject)) {
      if (!subject.authentic) return this.suspect(envelope.author, 'uncounted-vote');
      if (known?.authentic) this.convict(equivocation(known, subject));
    }
    if (!audit.reveal(envelope, ballot).counted && !this.scope.missesCommitmentsOn(subject.author))
      this.suspect(envelope.author, 'uncounted-vote');
    this.tally.voted(audit);
  }
}
