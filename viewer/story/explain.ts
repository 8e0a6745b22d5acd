// Why a peer was convicted: from the proof, or where a majority decided, from its count.
import { verifyEvidence, type ProofFile } from '../../embed/proof-file.js';
import { isRace } from '../../games/open.js';
import { openPacket, type Proof } from '../../protocol/packet.js';
import { isViolation, sameVote, type Vote } from '../../protocol/vote.js';
import { chargeIn } from '../../referee/describe.js';
import type { MajorityVerdict } from '../../referee/output.js';
import { segmentIn } from '../../referee/proof.js';
import { committeeOf } from '../../sim/participants/matchmaker.js';
import type { Explanation, VerdictSummary } from '../api.js';
import type { AuditRecord, Conviction, MatchHistory } from './history.js';
import { ModuleTracer } from './module-tracer.js';
import type { Paths } from './paths.js';
import { RaceTracer } from './race-tracer.js';
import type { ReadFlight, Tracer } from './tracer.js';

type ExplainedSegment = NonNullable<Explanation['segment']>;

export class Explainer {
  private readonly summaries = new WeakMap<Conviction, VerdictSummary>();
  private readonly tracer: Tracer;

  constructor(
    private readonly history: MatchHistory,
    readFlight: ReadFlight,
  ) {
    const { match } = history;
    this.tracer = isRace(match)
      ? new RaceTracer(match, readFlight, (mover, epoch) => history.headerOf(mover, epoch))
      : new ModuleTracer(match, readFlight);
  }

  verdicts(): VerdictSummary[] {
    return Array.from(this.history.convictions.values(), (one) => this.summary(one));
  }

  explain(peer: number): Omit<Explanation, 'has_proof'> | undefined {
    const conviction = this.history.convictions.get(peer);
    if (!conviction) return undefined;
    const proof = this.openProof(conviction);
    const segment = proof
      ? this.segmentFromProof(proof)
      : this.segmentFromMajority(conviction.majority!);
    return { ...this.summary(conviction), segment };
  }

  /** Undefined if there is no proof, or if signatures are modelled. */
  proof(peer: number): ProofFile | undefined {
    const { participants, match, convictions } = this.history;
    const packet = convictions.get(peer)?.proof;
    const verification = packet && verifyEvidence(match.charter, packet, participants);
    return verification?.valid ? verification.file : undefined;
  }

  private summary(conviction: Conviction): VerdictSummary {
    if (!this.summaries.has(conviction)) {
      const { peer, tick } = conviction;
      const proof = this.openProof(conviction);
      const { offence, detail } = proof
        ? chargeIn(this.history.match, proof)
        : { offence: null, detail: describeMajority(peer, conviction.majority!) };
      this.summaries.set(conviction, { peer, tick, offence, detail });
    }
    return this.summaries.get(conviction)!;
  }

  private openProof({ proof }: Conviction): Proof | undefined {
    const packet = proof && openPacket(this.history.match, proof);
    return packet?.type === 'proof' ? packet.proof : undefined;
  }

  private segmentFromProof(proof: Proof): ExplainedSegment | null {
    const segment = segmentIn(proof);
    if (!segment) return null;
    const { author, epoch } = segment.envelope;
    const truth = segment.movement.judge();
    return this.explainSegment(
      this.history.audit(author, epoch),
      this.tracer.ofSegment(segment, truth),
      truth,
    );
  }

  /** A majority's verdict comes with no signed segment, so the harness's own record is used. */
  private segmentFromMajority(majority: MajorityVerdict): ExplainedSegment | null {
    const audit = this.history.audit(majority.mover, majority.epoch);
    const { roster } = this.history.participants;
    const honest = audit.votes.find(({ peer }) => !roster[peer].lying)?.vote;
    const traced = this.tracer.ofRecord(audit, honest);
    return traced
      ? withCount(this.explainSegment(audit, traced.paths, traced.truth), majority)
      : null;
  }

  private explainSegment(audit: AuditRecord, paths: Paths, truth: Vote): ExplainedSegment {
    const firstTick = this.history.match.schedule.firstTick(audit.epoch) - 1;
    const { claimed, lawful, strays } = paths;
    return {
      mover: audit.mover,
      epoch: audit.epoch,
      first_tick: firstTick,
      first_bad_tick: truth.firstBadTick || null,
      strayed_tick: strays === undefined ? null : firstTick + strays,
      claimed,
      lawful,
      committee: this.committee(audit, truth),
    };
  }

  private committee(
    { mover, epoch, callers, votes }: AuditRecord,
    truth: Vote,
  ): ExplainedSegment['committee'] {
    const { participants, match } = this.history;
    const seats = committeeOf(participants.roster, match, mover, epoch);
    // A mover that signed two segments for the epoch may have shown an honest referee the other
    // one.
    const signedTwo = ['equivocate', 'undo'].includes(
      participants.roster[mover].cheating?.cheat ?? '',
    );
    const members = new Set([...seats, ...callers, ...votes.map(({ peer }) => peer)]);
    return Array.from(members, (peer) => {
      const own = votes.filter((one) => one.peer === peer).map(({ vote }) => vote);
      const vote = own.find((one) => !sameVote(one, truth)) ?? own.at(0);
      return {
        peer,
        seat: seats.includes(peer) ? 'public' : 'hidden',
        vote: vote
          ? {
              outcome: isViolation(vote) ? 'violation' : 'clean',
              first_bad_tick: vote.firstBadTick || null,
              true: sameVote(vote, truth) || (signedTwo && !participants.roster[peer].lying),
            }
          : null,
      };
    });
  }
}

function describeMajority(
  peer: number,
  { mover, epoch, winners, outvoted }: MajorityVerdict,
): string {
  const count = `${winners.length} of ${winners.length + outvoted.length}`;
  return mover === peer
    ? `${count} referees voted "violation" on its segment for epoch ${epoch}`
    : `${count} referees outvoted it on epoch ${epoch} of peer ${mover}`;
}

function withCount(
  shown: ExplainedSegment,
  { winners, outvoted }: MajorityVerdict,
): ExplainedSegment {
  const counted = [...winners, ...outvoted];
  const committee = shown.committee.map((member) => ({
    ...member,
    vote: member.vote && { ...member.vote, counted: counted.includes(member.peer) },
  }));
  return { ...shown, committee };
}
