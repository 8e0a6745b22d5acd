import { isViolation, type Ballot } from '../protocol/ballot.js';
import type { Envelope, Refereeing } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import type { Proof } from '../protocol/packet.js';
import type { Segment } from '../protocol/segment.js';
import { Archive } from './archive.js';
import { Audits, type Audit } from './audit.js';
import { Disputes } from './disputes.js';
import { omitsAny } from '../games/race/omission.js';
import type { Checked, Grounds, Purpose, RefereeOutput } from './output.js';
import {
  accusedIn,
  badSegment,
  doubleVote,
  doublyJudged,
  encodeProof,
  equivocation,
} from './proof.js';
import { Standings, type Suspicion } from './standings.js';
import { majorityOf, type MajorityVerdict } from './tally.js';

/** One peer's judgement of all the others, from the envelopes that reach it. */
export class Referee {
  readonly standings = new Standings();
  readonly archive: Archive;
  readonly disputes: Disputes;
  private readonly audits: Audits;
  private readonly tallied = new WeakSet<Audit>();
  /** The last epoch that has ended here. This peer's ticket for the one before it is out. */
  private epoch = -1;

  constructor(
    private readonly match: Match,
    private readonly self: number,
    private readonly output: RefereeOutput,
    /** The authors whose whole chains it holds. */
    followed: readonly number[] = [...match.members.keys()],
  ) {
    this.archive = new Archive(match, followed);
    this.audits = new Audits(match);
    this.disputes = new Disputes({
      check: (purpose, segments) => output.check(purpose, segments),
      upheld: (mover, epoch) => output.upheld(mover, epoch),
      held: (author, epoch) => this.archive.get(author, epoch),
      holdersOf: (mover) => [mover, ...(match.sectors?.keepersOf(mover) ?? [])],
      isConvicted: (peer) => this.standings.isConvicted(peer),
      convict: (proof) => this.convict(proof),
      unfetchable: (voter) => this.suspect(voter, 'unfetchable'),
    });
  }

  isEjected(peer: number): boolean {
    return this.match.rules.eject && this.standings.isConvicted(peer);
  }

  /** Every other peer that has not been ejected. */
  playingBesides(peer: number): number[] {
    return [...this.match.members.keys()].filter(
      (other) => other !== peer && !this.isEjected(other),
    );
  }

  /**
   * Takes a complete envelope. True if it was news, and so worth passing on. With sectors, what it
   * says of others is left to `hear`.
   */
  receive(envelope: Envelope, refereeing?: Refereeing): boolean {
    const { author, epoch } = envelope;
    const audit = this.audits.find(author, epoch);
    // Even an ejected mover's segment is evidence against those who voted on it.
    if (audit) this.disputes.supply(audit, envelope);
    this.compare(envelope);
    const growth = this.isEjected(author) ? undefined : this.archive.add(envelope);
    if (!growth) return false;

    const { accepted, proofs } = growth;
    // These were not there to be looked back at when their mover was convicted.
    if (this.standings.isConvicted(author)) this.lookBack(author, accepted);
    if (refereeing && doublyJudged(envelope) !== undefined) proofs.push(doubleVote(envelope));
    for (const proof of proofs) this.convict(proof);
    for (const segment of accepted) {
      this.output.accepted(segment);
      // A citation may show what an accomplice signed for this mover alone.
      for (const cited of segment.cited) this.compare(cited);
    }
    // Their mover may have waited to see this peer's ticket, so the ticket no longer protects it.
    const late = accepted.filter(
      (segment) => segment.envelope.epoch < this.epoch && !this.hasFetchedToVote(segment),
    );
    if (late.length > 0 && author !== this.self && !this.match.rules.majority)
      this.output.check('late', late);
    if (refereeing) this.record(envelope, refereeing);
    return true;
  }

  /** With sectors: takes what an authentic envelope says of others. It may come more than once. */
  hear(votes: Envelope, refereeing: Refereeing): void {
    this.compare(votes);
    if (this.isEjected(votes.author)) return;
    if (doublyJudged(votes) !== undefined) this.convict(doubleVote(votes));
    this.record(votes, refereeing);
  }

  hasCalled(mover: number, epoch: number): boolean {
    return this.audits.find(mover, epoch)?.hasCalled(this.self) ?? false;
  }

  hasVoted(referee: number, mover: number, epoch: number): boolean {
    const votes = this.audits.find(mover, epoch)?.votes ?? [];
    return votes.some(({ envelope }) => envelope.author === referee);
  }

  /** A hidden seat asks for a segment after its call, so that it comes late is no fault of the mover's. */
  hasFetchedToVote({ envelope: { author, epoch } }: Segment): boolean {
    const { sectors, schedule } = this.match;
    return (
      sectors !== undefined &&
      epoch === this.epoch - schedule.commitLag + 1 &&
      !this.archive.follows(author) &&
      this.hasCalled(author, epoch)
    );
  }

  /** All who sit on an audit that this peer's own envelope of `epoch` speaks of. */
  colleaguesFor(epoch: number, { calls, commitments, abstentions, ballots }: Refereeing): number[] {
    const colleagues: number[] = [];
    const add = (mover: number, audited: number): void =>
      void colleagues.push(...(this.audits.find(mover, audited)?.committee ?? []));
    const committed = epoch - this.match.schedule.commitLag;
    for (const mover of calls) add(mover, epoch - 1);
    for (const { mover } of commitments) add(mover, committed);
    for (const mover of abstentions) add(mover, committed);
    for (const { subject } of ballots) add(subject.author, subject.epoch);
    return colleagues;
  }

  /** The referees whose envelopes of `epoch` owe this peer a commitment or a reveal that has not come. */
  unheard(epoch: number): number[] {
    const { commitLag, revealLag } = this.match.schedule;
    const unheard = new Set<number>();
    const look = (audited: number, step: Suspicion): void => {
      for (const audit of this.audits.ofEpoch(audited)) {
        if (this.isEjected(audit.mover)) continue;
        for (const [referee, lacks] of audit.absentees()) if (lacks === step) unheard.add(referee);
      }
    };
    look(epoch - commitLag, 'no-commitment');
    look(epoch - revealLag, 'no-reveal');
    return [...unheard].filter((referee) => referee !== this.self && !this.isEjected(referee));
  }

  /**
   * Closes the audits that are due as `epoch` ends. Unless `punctual`, this peer was itself held
   * up, has yet to read what the others sent, and blames nobody for what seems to be missing.
   */
  endEpoch(epoch: number, punctual: boolean): void {
    this.epoch = epoch;
    for (const peer of this.standings.wearOff(epoch)) this.output.cleared?.(peer);
    for (const audit of this.audits.ofEpoch(epoch - 1 - this.match.schedule.revealLag)) {
      if (this.match.rules.majority) this.tally(audit);
      if (!punctual || this.isEjected(audit.mover)) continue;
      for (const [referee, reason] of audit.absentees()) this.suspect(referee, reason);
    }
    this.audits.forgetBefore(epoch - this.match.schedule.retainedEpochs);
    if (this.match.sectors) {
      const recent = epoch - this.match.schedule.glimpsedEpochs;
      this.audits.clearBefore(recent);
      this.archive.forgetGlimpsesBefore(recent);
    }
    if (punctual) this.suspectHoles(epoch - 1);
  }

  suspectHoles(dueEpoch: number): void {
    this.archive.histories.forEach((history, peer) => {
      if (history.next <= dueEpoch) this.suspect(peer, 'late');
    });
  }

  /** The segment, if it can be audited here. */
  auditable(mover: number, epoch: number): Segment | undefined {
    return this.isEjected(mover) ? undefined : this.archive.accepted(mover, epoch);
  }

  /** The envelopes of `epoch` whose ships can be hit: those with a whole chain, and no conviction that ejects. */
  citable(epoch: number, among: readonly number[] = this.archive.authorsIn(epoch)): Envelope[] {
    return among.flatMap((mover) => this.auditable(mover, epoch)?.envelope ?? []);
  }

  /** The segments of `epoch` on which this peer must commit now. `calls` are its own, not yet sent. */
  duties(epoch: number, calls: readonly number[]): Segment[] {
    const segments: Segment[] = [];
    const movers = this.match.schedule.auditsAll
      ? this.archive.authorsIn(epoch)
      : Array.from(this.audits.ofEpoch(epoch), ({ mover }) => mover).sort((a, b) => a - b);
    for (const mover of movers) {
      const segment = this.auditable(mover, epoch);
      if (!segment) continue;
      const audit = this.match.schedule.auditsAll
        ? this.audits.open(mover, epoch)
        : this.audits.find(mover, epoch);
      if (audit?.expectCommitments().includes(this.self) || calls.includes(mover))
        segments.push(segment);
    }
    return segments;
  }

  /** The movers of `epoch` on which this peer holds a public seat, or has `called`, and has no segment to judge. */
  lacking(epoch: number, called: readonly number[] = []): number[] {
    if (!this.match.schedule.inFlight(epoch)) return [];
    const owed = (mover: number): boolean =>
      !this.isEjected(mover) && this.match.samplesDue(mover, epoch) > 0;
    const seats = new Set([...this.match.election.publicMovers(this.self, epoch), ...called]);
    return [...seats].filter((mover) => owed(mover) && !this.auditable(mover, epoch));
  }

  checked(purpose: Purpose, results: readonly Checked[]): void {
    if (purpose === 'vote' && !this.match.sectors)
      for (const { segment } of results) this.suspectOmission(segment);
    if (this.match.rules.majority) return;
    for (const result of results) {
      const { envelope } = result.segment;
      if (purpose === 'look-back' && !isViolation(result.vote)) continue;
      // A seat holder keeps quiet until its reveal, so that liars commit themselves first.
      if (purpose === 'late' && isViolation(result.vote)) this.convict(badSegment(envelope));
      const audit = this.audits.open(envelope.author, envelope.epoch);
      if (audit) this.disputes.answer(audit, result);
    }
  }

  /** `owed` are the ships that the mover should have known of. All, if unset. */
  suspectOmission(segment: Segment, owed?: readonly number[]): void {
    const { surroundings } = this.match;
    const { author, epoch } = segment.envelope;
    if (!surroundings?.collisions) return;
    const others = this.citable(epoch - surroundings.lag, owed);
    if (omitsAny(surroundings, segment, others)) this.suspect(author, 'uncited');
  }

  /** `proof` must have no flaw. */
  convict(proof: Proof, found = true): void {
    const accused = accusedIn(proof);
    if (!this.standings.isConvicted(accused))
      this.pronounce(accused, { proof: encodeProof(proof) }, found);
  }

  /** On the word of a majority, or of a trusted server. */
  convictUnproven(peer: number, majority?: MajorityVerdict): void {
    if (!this.standings.isConvicted(peer)) this.pronounce(peer, { majority });
  }

  suspect(peer: number, reason: Suspicion): void {
    if (peer !== this.self && this.standings.suspect(peer, this.epoch))
      this.output.suspected(peer, reason);
  }

  private pronounce(peer: number, grounds: Grounds, found = false): void {
    this.standings.convict(peer, grounds.proof);
    this.output.convicted(peer, grounds, found);
    if (this.match.rules.majority) return;
    for (const audit of this.audits.ofMover(peer)) this.disputes.review(audit);
    this.lookBack(peer);
  }

  /** With sectors a keeper has seen none of the votes, and looks for those on the segments that fail. */
  private lookBack(mover: number, segments?: Segment[]): void {
    if (!this.match.sectors || mover === this.self || !this.archive.follows(mover)) return;
    segments ??= this.archive.history(mover).segments;
    if (segments.length > 0) this.output.check('look-back', segments);
  }

  /** `header` must be authentic. */
  private compare(header: Envelope): void {
    const held = this.archive.get(header.author, header.epoch);
    if (held && !held.sameHeader(header)) this.convict(equivocation(held, header));
  }

  /** The audit that `author` speaks of, unless with sectors this peer would not be sent all that it says there. */
  private auditFor(author: number, mover: number, epoch: number): Audit | undefined {
    const { sectors, election } = this.match;
    if (!sectors || author === this.self) return this.audits.open(mover, epoch);
    if (epoch < 0) return undefined;
    // An audit that has been cleared would have votes and no commitments. Only a keeper that looks back wants that.
    const cleared = epoch < this.epoch - this.match.schedule.glimpsedEpochs;
    if (!cleared && election.holdsPublicSeat(this.self, mover, epoch))
      return this.audits.open(mover, epoch);
    const wanted = cleared
      ? this.archive.follows(mover) && this.standings.isConvicted(mover)
      : this.audits.find(mover, epoch) !== undefined;
    return wanted && election.holdsPublicSeat(author, mover, epoch)
      ? this.audits.open(mover, epoch)
      : undefined;
  }

  private record(
    envelope: Envelope,
    { calls, commitments, abstentions, ballots }: Refereeing,
  ): void {
    const { author, epoch } = envelope;
    const committed = epoch - this.match.schedule.commitLag;
    for (const mover of calls) this.auditFor(author, mover, epoch - 1)?.call(author);
    for (const { mover, hash } of commitments) {
      this.auditFor(author, mover, committed)?.commit(author, hash);
    }
    for (const mover of abstentions) this.auditFor(author, mover, committed)?.abstain(author);
    for (const ballot of ballots) this.recordBallot(envelope, ballot);
  }

  private recordBallot(envelope: Envelope, ballot: Ballot): void {
    const { subject } = ballot;
    const { sectors } = this.match;
    const audit = this.auditFor(envelope.author, subject.author, subject.epoch);
    if (!audit || (sectors && audit.holds(ballot))) return;
    const known =
      this.archive.get(subject.author, subject.epoch) ?? audit.votes.at(0)?.ballot.subject;
    if (!known?.sameHeader(subject)) {
      if (!subject.authentic) return this.suspect(envelope.author, 'uncounted-vote');
      if (known?.authentic) this.convict(equivocation(known, subject));
    }
    // A keeper that looks back has not seen the commitment.
    const onlooker = sectors && this.standings.isConvicted(subject.author);
    if (!audit.reveal(envelope, ballot).counted && !onlooker)
      this.suspect(envelope.author, 'uncounted-vote');
    if (!this.match.rules.majority) this.disputes.review(audit);
    else if (audit.allRevealed) this.tally(audit);
  }

  private tally(audit: Audit): void {
    const verdict = this.tallied.has(audit) ? undefined : majorityOf(audit);
    this.tallied.add(audit);
    if (!verdict) return;
    if (verdict.violation) this.output.upheld(audit.mover, audit.epoch);
    for (const peer of verdict.violation ? [audit.mover, ...verdict.outvoted] : verdict.outvoted) {
      this.convictUnproven(peer, verdict);
    }
  }
}
