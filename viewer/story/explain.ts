// Why a peer was convicted: from the proof, or where a majority decided, from its count.
import { verifyEvidence, type ProofFile } from '../../embed/proof-file.js';
import { isRace, type AnyMatch } from '../../games/open.js';
import { openPacket, type Proof } from '../../protocol/packet.js';
import { isViolation, sameVote, type Vote } from '../../protocol/vote.js';
import { chargeIn, secondsAt } from '../../referee/describe.js';
import type { MajorityVerdict } from '../../referee/output.js';
import { LAST_AGE } from '../../referee/owed-votes.js';
import { segmentIn } from '../../referee/proof.js';
import { committeeOf } from '../../sim/participants/matchmaker.js';
import type { Misbehaviour } from '../../sim/score/truth.js';
import type { Explanation, FATES, SILENCES, VerdictSummary } from '../api.js';
import type { AuditRecord, Conviction, MatchHistory } from './history.js';
import { tickAt } from './match-info.js';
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
    /** The injector's record, which may still grow. */
    private readonly deeds: readonly Misbehaviour[],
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
    const earlier = segment?.mover === peer ? this.fatesBefore(peer, segment.epoch) : {};
    const summary = this.summary(conviction);
    const update = summary.offence === 'false-update' ? proof!.updates.at(0) : undefined;
    return { ...summary, earlier, ...(update && { update_tick: update.tick }), segment };
  }

  private fatesBefore(mover: number, proved: number): Explanation['earlier'] {
    const { history } = this;
    const cheated = this.deeds
      .filter(({ peer, kind }) => peer === mover && kind === 'cheat')
      .map(({ atMs }) => history.match.schedule.epochOf(tickAt(history.match, atMs)));
    const fates: Explanation['earlier'] = {};
    for (const epoch of new Set(cheated.filter((one) => one < proved))) {
      const fate = fateOf(history.audit(mover, epoch));
      fates[fate] = (fates[fate] ?? 0) + 1;
    }
    return fates;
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
        : {
            offence: null,
            detail: describeMajority(this.history.match, peer, conviction.majority!),
          };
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
    const honest = audit.votes.find(({ peer }) => !roster[peer].lying);
    const traced = this.tracer.ofRecord(audit, honest?.vote);
    if (!traced) return null;
    const segment = this.explainSegment(audit, traced.paths, traced.truth);
    return { ...withCount(segment, majority), recounted_by: honest?.peer };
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

  private silenceOf(seat: number, audit: AuditRecord): (typeof SILENCES)[number] {
    const { convictions, match, newestTick } = this.history;
    const dueTick = match.schedule.firstTick(audit.epoch + LAST_AGE + 1);
    const isOut = (peer: number): boolean =>
      match.rules.eject && (convictions.get(peer)?.tick ?? Infinity) < dueTick;
    if (fateOf(audit) === 'unaudited') return 'uncalled';
    const lacking = audit.lacking?.get(seat);
    if (lacking) return lacking;
    if (isOut(seat)) return 'convicted';
    if (newestTick < dueTick) return 'pending';
    return isOut(audit.mover) ? 'overtaken' : 'silent';
  }

  private committee(audit: AuditRecord, truth: Vote): ExplainedSegment['committee'] {
    const { mover, epoch, callers, votes } = audit;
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
        silence: vote ? undefined : this.silenceOf(peer, audit),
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

function fateOf({ callers, votes }: AuditRecord): (typeof FATES)[number] {
  if (votes.length === 0) return callers.length === 0 ? 'unaudited' : 'unanswered';
  return votes.some(({ vote }) => isViolation(vote)) ? 'accused' : 'passed';
}

function describeMajority(
  { schedule, rules }: AnyMatch,
  peer: number,
  { mover, epoch, winners, outvoted }: MajorityVerdict,
): string {
  const count = `${winners.length} of ${winners.length + outvoted.length} referees`;
  const [from, to] = [epoch, epoch + 1].map((one) =>
    secondsAt(schedule.firstTick(one) - 1, rules.tickRate),
  );
  return mover === peer
    ? `${count} voted that peer ${peer} broke the rules between ${from} and ${to}.`
    : `${count} outvoted peer ${peer} on what peer ${mover} did between ${from} and ${to}.`;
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
