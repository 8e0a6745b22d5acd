import type { Effect, Event } from '../../peer/machine.js';
import { Peer } from '../../peer/peer.js';
import type { Segment } from '../../protocol/envelope.js';
import { isViolation, type Judgement, type Vote } from '../../protocol/vote.js';
import type { Purpose } from '../../referee/output.js';
import { badSegment } from '../../referee/proof.js';

/** A peer that judges every segment that it receives. It takes no seat, and casts no vote. */
export class CheckingPeer extends Peer {
  /** Those that lacked their snapshots as they came. */
  private readonly unjudged: Segment[] = [];
  /** The podium's segments that it has judged already, and need not replay. */
  private readonly recalled: Segment[] = [];
  /** Snapshots are not kept, so a chain that needs them is replayed again. */
  private usesSnapshots = false;

  override handle(event: Event, nowMs: number): Effect[] {
    if (event.type === 'checked' && ['dispute', 'late'].includes(event.request.purpose))
      event.request.segments.forEach((segment, i) => this.conclude(segment, event.votes[i]));
    const effects = super.handle(event, nowMs);
    while (this.recalled.length > 0) {
      const segments = this.recalled.splice(0);
      const votes = segments.map((segment) => this.answerOn(segment)!);
      const request = { purpose: 'podium', segments } as const;
      effects.push(...super.handle({ type: 'checked', request, votes }, nowMs));
    }
    return effects;
  }

  /** A segment's snapshot comes from replaying the one before. Where that has not happened, its mover is asked. */
  protected override draw(): void {
    for (const segment of this.unjudged.splice(0))
      if (!this.answerOn(segment)) this.referee.snapshots.ask(segment);
  }

  protected override received(segment: Segment): void {
    const { referee } = this;
    super.received(segment);
    if (segment.envelope.author === referee.self) return;
    referee.answerOn(segment, 'dispute');
    if (segment.movement.lacksSnapshot) this.unjudged.push(segment);
  }

  protected override check(purpose: Purpose, segments: Segment[]): void {
    const recalls = purpose === 'podium' && !this.usesSnapshots;
    const known = segments.filter((segment) => recalls && this.answerOn(segment));
    const rest = segments.filter((segment) => !known.includes(segment));
    this.recalled.push(...known);
    if (rest.length > 0) super.check(purpose, rest);
  }

  private conclude({ envelope }: Segment, { snapshot, ...vote }: Judgement): void {
    const { author: mover, epoch } = envelope;
    if (vote.undecided) return;
    if (snapshot) {
      this.usesSnapshots = true;
      this.referee.snapshots.endedIn(envelope, snapshot);
    }
    this.outbox.note({ what: 'voted', mover, epoch, vote });
    if (!isViolation(vote)) return;
    this.outbox.note({ what: 'upheld', mover, epoch });
    this.referee.convict(badSegment(envelope));
  }

  private answerOn({ envelope: { author, epoch, key } }: Segment): Vote | undefined {
    return this.referee.audits.find(author, epoch)?.findQuestion(key)?.answer;
  }
}
