// Why a peer was convicted: from the proof, or where a majority decided, from its count.
import { verifyEvidence, type ProofFile } from '../../embed/proof-file.js';
import { NO_SCORE } from '../../games/race/claim.js';
import { sampleAt, type Batch } from '../../games/race/kernels/kernel.js';
import { raceMovementIn, type RaceMovement } from '../../games/race/movement.js';
import { FIELDS } from '../../games/race/physics/ship.js';
import { encodeBody } from '../../games/race/segment.js';
import { SteppedMovement } from '../../games/race/stepped-movement.js';
import { openPacket, type Proof } from '../../protocol/packet.js';
import { isViolation, sameVote, type Vote } from '../../protocol/vote.js';
import { chargeIn } from '../../referee/describe.js';
import type { MajorityVerdict } from '../../referee/output.js';
import { segmentIn } from '../../referee/proof.js';
import type { Explanation, VerdictSummary } from '../api.js';
import type { AuditRecord, Conviction, MatchHistory } from './history.js';
import { pathsOfSamples, pathsOfStepped, type Paths } from './paths.js';

/** What a peer flew from tick `first` up to `to`, if that is still known. Its scene may not be. */
export type ReadFlight = (peer: number, first: number, to: number) => Batch | undefined;

type ExplainedSegment = NonNullable<Explanation['segment']>;

export class Explainer {
  private readonly summaries = new WeakMap<Conviction, VerdictSummary>();

  constructor(
    private readonly history: MatchHistory,
    private readonly readFlight: ReadFlight,
  ) {}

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
    const verification = packet && verifyEvidence(match.charter, packet, participants.plugIns);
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
    const movement = raceMovementIn(segment);
    const truth = movement.judge();
    return this.explainSegment(
      this.history.audit(author, epoch),
      this.pathsOf(movement, truth),
      truth,
    );
  }

  private pathsOf(movement: RaceMovement, truth: Vote): Paths {
    const { header, firstTick, lastTick, baseTick, batch } = movement;
    if (movement instanceof SteppedMovement)
      return pathsOfStepped(movement, this.readFlight(header.author, firstTick - 1, lastTick + 1));
    const from = isViolation(truth) ? truth.firstBadTick - baseTick : undefined;
    const { claimed, lawful } = pathsOfSamples(batch, from);
    // A sampled segment may carry no controls to fly by.
    const { fields } = this.history.match.game.kernelSchedule.planAt(header.epoch);
    if (fields.length === FIELDS.length) return { claimed, lawful };
    const flown = this.readFlight(header.author, baseTick, lastTick + 1);
    return {
      claimed,
      lawful: flown ? this.pathsOfFlight(flown, header.epoch, truth).lawful : null,
    };
  }

  /** From the harness's own record, which starts with the epoch's lead-in. */
  private pathsOfFlight(flown: Batch, epoch: number, truth: Vote): Paths {
    const { game, schedule } = this.history.match;
    const lead = game.leadLength(epoch);
    const { stepped } = game.kernelSchedule.planAt(epoch);
    const judged =
      stepped || !isViolation(truth) ? 0 : truth.firstBadTick - schedule.firstTick(epoch);
    const paths = pathsOfSamples({ ...flown, lead }, lead + judged);
    if (game.surroundings && !flown.limits.scene) return { claimed: paths.claimed, lawful: null };
    return { ...paths, strays: stepped ? paths.strays : undefined };
  }

  /** A majority's verdict comes with no signed segment, so the harness's own record is used. */
  private segmentFromMajority(majority: MajorityVerdict): ExplainedSegment | null {
    const audit = this.history.audit(majority.mover, majority.epoch);
    const { participants, match } = this.history;
    const { mover, epoch, votes } = audit;
    const [first, lead] = [match.schedule.firstTick(epoch), match.game.leadLength(epoch)];
    const flown = this.readFlight(mover, first - lead, first + match.ticksDueIn(mover, epoch));
    if (!flown) return null;
    const truth =
      votes.find(({ peer }) => !participants.roster[peer].lying)?.vote ??
      this.recomputeVote(flown, mover, epoch);
    if (!truth) return null;
    const paths = this.pathsOfFlight(flown, epoch, truth);
    return withCount(this.explainSegment(audit, paths, truth), majority);
  }

  /**
   * The true vote, for a committee with no honest referee: it writes the segment again, and judges
   * that. It gives up among bodies, since a record holds no citations, and a live one no pushes.
   */
  private recomputeVote({ planes, length }: Batch, mover: number, epoch: number): Vote | undefined {
    const { history } = this;
    const { game } = history.match;
    const [header, before] = [epoch, epoch - 1].map((one) => history.headerOf(mover, one));
    if (game.surroundings || !header) return undefined;
    const samples = Array.from({ length }, (_, i) => sampleAt(planes, i));
    const body = encodeBody(game.layoutOf(mover, epoch), samples, before ?? NO_SCORE);
    return game.decode(header, body, [])?.judge();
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
    const seats = match.election.publicSeats(mover, epoch);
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
