import type { Admitted } from '../protocol/admission.js';
import type { Envelope, Segment } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import type { Proof } from '../protocol/packet.js';
import { isViolation, type Ballot, type Vote } from '../protocol/vote.js';
import { Archive } from './archive.js';
import { Audits, type Audit, type CastVote } from './audit.js';
import { MajorityTally } from './majority-tally.js';
import { MissingSegments } from './missing-segments.js';
import type { Checked, Grounds, MajorityVerdict, Purpose, RefereeOutput } from './output.js';
import { OwedVotes } from './owed-votes.js';
import { Presence } from './presence.js';
import { ProofTally } from './proof-tally.js';
import {
  accusedIn,
  conflict,
  doubleVote,
  encodeProof,
  equivocation,
  falseUpdate,
  faultInLink,
} from './proof.js';
import { Roster } from './roster.js';
import { scopeOf, type Scope } from './scope.js';
import { Snapshots } from './snapshots.js';
import { Standings, type Suspicion } from './standings.js';
import type { Tally, TallyContext } from './tally.js';

/** By this many epochs or seconds after a conviction, every honest peer has stopped citing the convict. */
const NEWS = 4;

const isReady = ({ movement }: Segment): boolean => !movement.lacksSnapshot;

/** One peer's judgement of all the others, from the envelopes that reach it. */
export class Referee implements TallyContext {
  readonly standings = new Standings();
  readonly roster: Roster;
  readonly archive: Archive;
  readonly audits: Audits;
  readonly owed = new OwedVotes(this);
  readonly missing = new MissingSegments(this, (voter) => this.suspect(voter, 'unfetchable'));
  readonly snapshots = new Snapshots(this);
  readonly presence: Presence;
  readonly scope: Scope;
  epoch = -1;
  private readonly tally: Tally;

  constructor(
    readonly match: Match,
    readonly self: number,
    readonly output: RefereeOutput,
    /** The authors whose chains it holds. All members', if unset. */
    followed?: readonly number[],
  ) {
    this.roster = new Roster(match, self);
    this.archive = new Archive(match, self, followed ?? this.roster.members, !followed);
    this.audits = new Audits(match);
    this.presence = new Presence(this);
    this.scope = scopeOf(this);
    this.tally = match.rules.majority ? new MajorityTally(this) : new ProofTally(this);
  }

  /** Takes an authentic envelope that has its segment. True if it is new, and so may be relayed. */
  receive(envelope: Envelope): boolean {
    const { author, epoch, segment } = envelope;
    const { archive } = this;
    this.compare(envelope);
    if (this.match.open) this.presence.hear(envelope);
    // An ejected mover's segment is still evidence against those who voted on it.
    const wanted = !this.isEjected(author) || this.audits.find(author, epoch);
    const shown = wanted ? archive.add(envelope) : undefined;
    const waiting = this.missing.found(envelope);
    if (waiting) this.tally.review?.(waiting);
    if (shown) {
      const after = archive.get(author, epoch + 1);
      this.convict(faultInLink(envelope, archive.get(author, epoch - 1)));
      if (after) this.convict(faultInLink(after, envelope));
      if (segment) this.takeSegment(segment);
      for (const one of shown) if (one.segment) this.output.shown(one.segment);
    }
    this.receiveVotes(envelope);
    return shown !== undefined;
  }

  /** Takes what an authentic envelope says of others. It may come more than once. */
  receiveVotes(envelope: Envelope): void {
    const { author, epoch, refereeing: said } = envelope;
    if (!said || this.isEjected(author)) return;
    if (!envelope.fields.urgent) {
      this.compare(envelope);
      this.owed.hear(envelope);
      const calls = Math.min(said.calls.length, this.match.election.mostCalls);
      for (let i = 0; i < calls; i++)
        this.recordCall(envelope, this.auditOf(author, said.calls[i], epoch - 1));
    }
    if (said.doubleBallot) this.convict(doubleVote(envelope));
    for (const one of said.abstentions) this.auditOf(author, one.mover, one.epoch)?.abstain(author);
    for (const ballot of said.ballots) this.recordBallot(envelope, ballot);
  }

  /**
   * Closes the audits that are due as `epoch` ends. Unless `punctual`, this peer was itself held
   * up, has yet to read what the others sent, and blames nobody for what seems to be missing.
   */
  endEpoch(epoch: number, punctual: boolean): void {
    const { schedule } = this.match;
    this.epoch = epoch;
    this.wearOff(epoch);
    this.tally.endEpoch?.(epoch);
    for (const peer of this.owed.defaulters(epoch)) if (punctual) this.suspect(peer, 'no-vote');
    this.audits.forgetBefore(epoch - schedule.retainedEpochs);
    this.scope.forgetRecent();
    this.presence.endEpoch();
  }

  // ---- The roster ----

  /** Takes an authentic admission. False unless it is the next. */
  admit(member: Admitted): boolean {
    if (!this.roster.admit(member)) return false;
    this.archive.admitted(member.index);
    this.output.admitted?.(member);
    return true;
  }

  endAt(epoch: number): void {
    this.roster.endEpoch = epoch;
    this.output.ending?.();
  }

  // ---- Judging ----

  /** This peer's own vote on the segment. If it has none yet, the segment is sent to be judged, once. */
  answerOn(segment: Segment, purpose: Purpose): Vote | undefined {
    const { author, epoch, key } = segment.envelope;
    const question = this.audits.open(author, epoch)?.questionOn(key);
    if (question?.segment) return question.answer;
    if (question) question.segment = segment;
    this.check(purpose, [segment]);
    return undefined;
  }

  /** Sends each segment to be judged, as soon as it has the state that it starts from. */
  check(purpose: Purpose, segments: Segment[]): void {
    const { snapshots, output } = this;
    const ready = segments.every(isReady) ? segments : segments.filter(isReady);
    if (ready.length > 0) output.check(purpose, ready);
    for (const segment of segments) {
      if (isReady(segment)) continue;
      const { author, epoch } = segment.envelope;
      snapshots.whenHere(segment, (whole) => {
        // A snapshot can come after its seat has abstained, and then no vote would convict.
        const late = purpose === 'vote' && this.epoch > epoch;
        output.check(late ? 'late' : purpose, [whole]);
      });
      if (purpose === 'late' && this.sitsOn(author, epoch)) snapshots.ask(segment);
    }
  }

  /** Whether this peer's own vote on the segment is only a matter of time. */
  canJudge(segment: Segment): boolean {
    const { author, epoch, key } = segment.envelope;
    const question = this.audits.find(author, epoch)?.findQuestion(key);
    return !question?.undecided && !this.snapshots.lacks(segment);
  }

  /** For another's segment on which this peer can call no audit any more. */
  judgeLate(segment: Segment): void {
    this.tally.cameLate?.(segment);
  }

  judged(purpose: Purpose, result: Checked): void {
    const { segment, vote } = result;
    const { envelope } = segment;
    const { snapshot } = vote;
    const endsPage =
      (envelope.epoch + 1 - envelope.fields.firstEpoch) % this.match.schedule.pageEpochs === 0;
    if (snapshot && purpose === 'podium') this.snapshots.endedIn(envelope, snapshot, endsPage);
    if (!isViolation(vote) && !segment.bearsOutUpdates) this.convict(falseUpdate(envelope));
    this.tally.judged?.(purpose, result);
    const audit = this.audits.find(envelope.author, envelope.epoch);
    const question = audit?.findQuestion(envelope.key);
    if (!audit || !question) return;
    if (vote.undecided) question.undecided = true;
    else {
      question.segment = segment;
      // A snapshot is large, and only the next link of a chain has a use for it.
      question.answer = snapshot ? { ...vote, snapshot: undefined } : vote;
    }
    this.tally.review?.(audit);
  }

  committee(mover: number, epoch: number): readonly number[] {
    return this.match.election.publicSeats(mover, epoch, this.presence.goneIn(epoch));
  }

  /** The envelopes of `epoch` that a segment may cite: behind no hole, and not by an ejected mover. */
  citable(epoch: number, among: readonly number[] = this.archive.authorsIn(epoch)): Envelope[] {
    return among.flatMap((mover) =>
      this.isEjected(mover) ? [] : (this.archive.shown(mover, epoch)?.envelope ?? []),
    );
  }

  /** Whether this peer is on that committee. */
  sitsOn(mover: number, epoch: number): boolean {
    return this.match.election.sitsOn(this.self, mover, epoch, this.presence.goneIn(epoch));
  }

  // ---- Standings ----

  isEjected(peer: number): boolean {
    return this.match.rules.eject && this.standings.isConvicted(peer);
  }

  /** Every other peer that is present, and has not been ejected. */
  playingBesides(peer: number): number[] {
    const { roster, epoch } = this;
    return roster.members.filter(
      (other) => other !== peer && roster.isPresent(other, epoch) && !this.isEjected(other),
    );
  }

  /** `proof`, if there is one, must have no flaw. `relayed` is set where gossip is carrying it already. */
  convict(proof: Proof | undefined, relayed = false): void {
    if (!proof || this.standings.isConvicted(accusedIn(proof))) return;
    const packet = this.match.cache.proof(proof, () => encodeProof(proof));
    this.recordConviction(accusedIn(proof), { proof: packet }, relayed);
  }

  /** On the word of a majority, or of a trusted server. */
  convictUnproven(peer: number, majority?: MajorityVerdict): void {
    if (!this.standings.isConvicted(peer)) this.recordConviction(peer, { majority }, false);
  }

  /** Convicts the author of an authentic `header`, if one is held that conflicts with it. */
  compare(header: Envelope): void {
    const held = this.archive.get(header.author, header.epoch);
    const farewell = this.roster.farewellOf(header.author);
    if (held && conflict(held, header)) this.convict(equivocation(held, header));
    if (farewell && conflict(farewell, header)) this.convict(equivocation(farewell, header));
  }

  suspect(peer: number, reason: Suspicion): void {
    if (peer !== this.self && this.standings.suspect(peer, this.epoch))
      this.output.suspected(peer, reason);
  }

  /** A peer whose chain has a hole by `dueEpoch` stays suspected. */
  wearOff(epoch: number, dueEpoch = -1): void {
    const { histories, withholding } = this.archive;
    const late = (peer: number): boolean =>
      (histories.get(peer)?.next ?? Infinity) <= this.owedBy(peer, dueEpoch) ||
      withholding.has(peer);
    for (const peer of this.standings.wearOff(epoch, late)) this.output.cleared?.(peer);
  }

  suspectHoles(dueEpoch: number): void {
    // A newcomer begins to ask only as its first epoch ends, so the one before has had too little time.
    if (dueEpoch < (this.match.find(this.self)?.firstEpoch ?? 0)) return;
    this.archive.histories.forEach((history, peer) => {
      const late = history.next <= Math.min(this.owedBy(peer, dueEpoch), history.lastAsked);
      if (late && !this.mayHaveLeftUnseen(peer)) this.suspect(peer, 'late');
    });
  }

  /** A newcomer has only its welcome's word that an earlier member plays, until an envelope of that member's comes. */
  private mayHaveLeftUnseen(peer: number): boolean {
    const { match, self, archive } = this;
    const isNewcomer = self >= match.founders && match.find(self) !== undefined;
    return isNewcomer && peer < self && archive.history(peer).size === 0;
  }

  /** The last epoch, up to `dueEpoch`, for which the peer owes this one an envelope. */
  owedBy(peer: number, dueEpoch: number): number {
    return Math.min(dueEpoch, this.roster.lastOwedBy(peer, this.epoch));
  }

  /**
   * Suspects a mover that passed through one of `senders` and did not cite it. They are those whose
   * envelopes this node has itself sent to the mover. A lost packet could cause that, so it is no proof.
   */
  suspectOmission(
    { envelope, cited, movement }: Segment,
    senders: readonly number[],
    updates: boolean,
    /** How many epochs an envelope may take to reach a mover. */
    transitEpochs = 1,
  ): void {
    const { citationLag } = this.match.game;
    // An envelope that need not have come is not owed. With updates, an epoch is begun one epoch sooner.
    if (citationLag === undefined || citationLag < transitEpochs + Number(updates)) return;
    // A newcomer was not yet sent them.
    if (envelope.epoch - citationLag < envelope.fields.firstEpoch) return;
    const known = [envelope, ...cited].map(({ author }) => author);
    const uncited = this.citable(envelope.epoch - citationLag, senders)
      .filter(({ author }) => !known.includes(author))
      .map(({ fields }) => fields);
    if (movement.passesThrough(uncited)) this.suspect(envelope.author, 'uncited');
  }

  private recordConviction(peer: number, grounds: Grounds, relayed: boolean): void {
    this.standings.convict(peer, this.epoch, grounds.proof);
    if (this.isEjected(peer)) this.presence.silent.delete(peer);
    this.output.convicted(peer, grounds, relayed);
    this.tally.convicted?.(peer);
  }

  // ---- What an envelope holds ----

  private takeSegment(segment: Segment): void {
    const { author, epoch, fields } = segment.envelope;
    const longAgo = epoch - this.match.schedule.atLeast(NEWS);
    for (const cited of segment.cited) {
      if (!this.roster.recognises(cited.author, cited.member)) continue;
      // A citation may show what an accomplice signed for this mover alone.
      this.compare(cited);
      // A newcomer has as long to hear of earlier convictions.
      const since = Math.max(this.standings.convictedIn(cited.author), fields.firstEpoch);
      if (this.isEjected(cited.author) && since < longAgo) this.suspect(author, 'phantom');
    }
    if (this.standings.isConvicted(author)) this.tally.lookBackAt?.(author, [segment]);
    // This peer's calls are out, or its seats have passed over the mover.
    const unaudited = epoch < this.epoch || this.presence.silent.has(author);
    if (unaudited && author !== this.self) this.judgeLate(segment);
    const audit = this.audits.find(author, epoch);
    for (const vote of audit?.votes ?? []) this.holdAgainstSegment(audit!, vote);
    this.output.received(segment);
  }

  private auditOf(speaker: number, mover: number, epoch: number): Audit | undefined {
    if (speaker === mover || mover >= this.roster.size) return undefined;
    return speaker === this.self
      ? this.audits.open(mover, epoch)
      : this.scope.auditOf(mover, epoch);
  }

  private recordCall(envelope: Envelope, audit: Audit | undefined): void {
    audit?.call(envelope);
    if (audit && envelope.author !== this.self) this.output.called?.(audit, envelope.author);
  }

  private recordBallot(envelope: Envelope, ballot: Ballot): void {
    const { author } = envelope;
    const audit = this.auditOf(author, ballot.mover, ballot.epoch);
    if (!audit?.vote(envelope, ballot)) return;
    this.holdAgainstSegment(audit, audit.votes.at(-1)!);
    this.tally.review?.(audit);
  }

  /**
   * A vote on another header than the one that is held shows an equivocation, or an invented vote.
   * So "violation" calls the audit only once its header is here, when it is sure to convict someone.
   */
  private holdAgainstSegment(audit: Audit, { author, ballot }: CastVote): void {
    const held = this.archive.get(audit.mover, audit.epoch);
    if (!held) return;
    if (held.key !== ballot.header) this.missing.add(audit, audit.questionOn(ballot.header));
    else if (isViolation(ballot) && author !== this.self) this.output.called?.(audit, author);
  }
}
