import { isViolation, type Ballot } from '../protocol/ballot.js';
import type { Bytes } from '../protocol/crypto.js';
import type { Envelope, Refereeing } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import type { Proof } from '../protocol/packet.js';
import type { Segment } from '../protocol/segment.js';
import { Audits, type Audit } from './audit.js';
import { Disputes } from './disputes.js';
import { History } from './history.js';
import { omitsAny } from './omission.js';
import type { Checked, Purpose, RefereeOutput } from './output.js';
import {
  accusedIn,
  badSegment,
  doubleVote,
  doublyJudged,
  encodeProof,
  equivocation,
} from './proof.js';
import { Standings, type Suspicion } from './standings.js';
import { majorityOf } from './tally.js';

/** One peer's judgement of all the others, from the envelopes that reach it. */
export class Referee {
  readonly standings = new Standings();
  readonly histories: readonly History[];
  readonly disputes: Disputes;
  private readonly audits: Audits;
  private readonly tallied = new WeakSet<Audit>();
  /** The last epoch that has ended here. This peer's ticket for the one before it is out. */
  private epoch = -1;

  constructor(
    private readonly match: Match,
    private readonly self: number,
    private readonly output: RefereeOutput,
  ) {
    this.histories = match.members.map(() => new History(match));
    this.audits = new Audits(match);
    this.disputes = new Disputes({
      check: (purpose, segments) => output.check(purpose, segments),
      upheld: (mover, epoch) => output.upheld(mover, epoch),
      held: (author, epoch) => this.histories[author].get(epoch),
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
    return [...this.histories.keys()].filter((other) => other !== peer && !this.isEjected(other));
  }

  /** Takes a complete envelope. True if it was news, and so worth passing on. */
  receive(envelope: Envelope, refereeing: Refereeing): boolean {
    const { author, epoch } = envelope;
    const history = this.histories[author];
    const audit = this.audits.find(author, epoch);
    // Even an ejected mover's segment is evidence against those who voted on it.
    if (audit) this.disputes.supply(audit, envelope);
    const held = history.get(epoch);
    if (held && !held.sameHeader(envelope)) this.convict(equivocation(held, envelope));
    if (this.isEjected(author) || !history.wants(epoch)) return false;

    const { accepted, proofs } = history.add(envelope);
    if (doublyJudged(envelope) !== undefined) proofs.push(doubleVote(envelope));
    for (const proof of proofs) this.convict(proof);
    for (const segment of accepted) {
      this.output.accepted(segment);
      // A citation may show what an accomplice signed for this mover alone.
      for (const cited of segment.cited) {
        const known = this.histories[cited.author].get(cited.epoch);
        if (known && !known.sameHeader(cited)) this.convict(equivocation(known, cited));
      }
    }
    // Their mover may have waited to see this peer's ticket, so the ticket no longer protects it.
    const late = accepted.filter((segment) => segment.envelope.epoch < this.epoch);
    if (late.length > 0 && author !== this.self && !this.match.rules.majority)
      this.output.check('late', late);
    this.record(envelope, refereeing);
    return true;
  }

  /**
   * Closes the audits that are due as `epoch` ends. Unless `punctual`, this peer was itself held
   * up, has yet to read what the others sent, and blames nobody for what seems to be missing.
   */
  endEpoch(epoch: number, punctual: boolean): void {
    this.epoch = epoch;
    this.standings.wearOff(epoch);
    for (const audit of this.audits.ofEpoch(epoch - 1 - this.match.schedule.revealLag)) {
      if (this.match.rules.majority) this.tally(audit);
      if (!punctual || this.isEjected(audit.mover)) continue;
      for (const [referee, reason] of audit.absentees()) this.suspect(referee, reason);
    }
    this.audits.forgetBefore(epoch - this.match.schedule.retainedEpochs);
    if (punctual) this.suspectHoles(epoch - 1);
  }

  suspectHoles(dueEpoch: number): void {
    this.histories.forEach((history, peer) => {
      if (history.next <= dueEpoch) this.suspect(peer, 'late');
    });
  }

  /** The segment, if it can be audited here. */
  auditable(mover: number, epoch: number): Segment | undefined {
    return this.isEjected(mover) ? undefined : this.histories[mover].accepted(epoch);
  }

  /** The envelopes of `epoch` whose ships can be hit: those with a whole chain, and no conviction that ejects. */
  citable(epoch: number): Envelope[] {
    return [...this.histories.keys()].flatMap(
      (mover) => this.auditable(mover, epoch)?.envelope ?? [],
    );
  }

  /** The segments of `epoch` on which this peer must commit now. `calls` are its own, not yet sent. */
  duties(epoch: number, calls: readonly number[]): Segment[] {
    const segments: Segment[] = [];
    for (let mover = 0; mover < this.match.peers; mover++) {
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

  /** The movers of `epoch` on which this peer holds a public seat, and has no segment to judge. */
  lacking(epoch: number): number[] {
    if (!this.match.schedule.inFlight(epoch)) return [];
    const owed = (mover: number): boolean =>
      !this.isEjected(mover) && this.match.samplesDue(mover, epoch) > 0;
    return this.match.election
      .publicMovers(this.self, epoch)
      .filter((mover) => owed(mover) && !this.auditable(mover, epoch));
  }

  checked(purpose: Purpose, results: readonly Checked[]): void {
    if (purpose === 'vote') for (const { segment } of results) this.suspectOmission(segment);
    if (this.match.rules.majority) return;
    for (const result of results) {
      const { envelope } = result.segment;
      // A seat holder keeps quiet until its reveal, so that liars commit themselves first.
      if (purpose === 'late' && isViolation(result.vote)) this.convict(badSegment(envelope));
      const audit = this.audits.open(envelope.author, envelope.epoch);
      if (audit) this.disputes.answer(audit, result);
    }
  }

  suspectOmission(segment: Segment): void {
    const { surroundings } = this.match;
    const { author, epoch } = segment.envelope;
    if (!surroundings?.collisions) return;
    if (omitsAny(surroundings, segment, this.citable(epoch - surroundings.lag)))
      this.suspect(author, 'uncited');
  }

  /** `proof` must have no flaw. */
  convict(proof: Proof, found = true): void {
    const accused = accusedIn(proof);
    if (!this.standings.isConvicted(accused)) this.pronounce(accused, encodeProof(proof), found);
  }

  /** On the word of a majority, or of a trusted server. */
  convictUnproven(peer: number): void {
    if (!this.standings.isConvicted(peer)) this.pronounce(peer);
  }

  suspect(peer: number, reason: Suspicion): void {
    if (peer !== this.self && this.standings.suspect(peer, this.epoch))
      this.output.suspected(peer, reason);
  }

  private pronounce(peer: number, proof?: Bytes, found = false): void {
    this.standings.convict(peer, proof);
    this.output.convicted(peer, proof, found);
    if (this.match.rules.majority) return;
    for (const audit of this.audits.ofMover(peer)) this.disputes.review(audit);
  }

  private record(
    envelope: Envelope,
    { calls, commitments, abstentions, ballots }: Refereeing,
  ): void {
    const { author, epoch } = envelope;
    const committed = epoch - this.match.schedule.commitLag;
    for (const mover of calls) this.audits.open(mover, epoch - 1)?.call(author);
    for (const { mover, hash } of commitments) {
      this.audits.open(mover, committed)?.commit(author, hash);
    }
    for (const mover of abstentions) this.audits.open(mover, committed)?.abstain(author);
    for (const ballot of ballots) this.recordBallot(envelope, ballot);
  }

  private recordBallot(envelope: Envelope, ballot: Ballot): void {
    const { subject } = ballot;
    const audit = this.audits.open(subject.author, subject.epoch);
    if (!audit) return;
    const known =
      this.histories[subject.author].get(subject.epoch) ?? audit.votes.at(0)?.ballot.subject;
    if (!known?.sameHeader(subject)) {
      if (!subject.authentic) return this.suspect(envelope.author, 'uncounted-vote');
      if (known?.authentic) this.convict(equivocation(known, subject));
    }
    if (!audit.reveal(envelope, ballot).counted) this.suspect(envelope.author, 'uncounted-vote');
    if (!this.match.rules.majority) this.disputes.review(audit);
    else if (audit.allRevealed) this.tally(audit);
  }

  private tally(audit: Audit): void {
    const verdict = this.tallied.has(audit) ? undefined : majorityOf(audit);
    this.tallied.add(audit);
    if (!verdict) return;
    if (verdict.violation) this.output.upheld(audit.mover, audit.epoch);
    for (const peer of verdict.violation ? [audit.mover, ...verdict.outvoted] : verdict.outvoted) {
      this.convictUnproven(peer);
    }
  }
}
