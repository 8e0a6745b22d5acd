// A state that is too large for a segment travels as its hash. Whoever has to judge the segment asks its
// mover for that snapshot, or has it from a proof, or from replaying the segment before.
import type { Bytes } from '../protocol/crypto.js';
import type { Envelope, Segment } from '../protocol/envelope.js';
import { LIMITS } from '../protocol/limits.js';
import type { Subject } from '../protocol/vote.js';
import type { RefereeOutput } from './output.js';
import type { Records } from './scope.js';

/** The most that a node asks of one mover in a round. The mover gives no more. */
export const SNAPSHOTS_PER_ROUND = 4;

interface Awaited {
  /** With its snapshot, once that has come. */
  segment: Segment;
  uses: ((whole: Segment) => void)[];
  /** The referee's epoch when it was last wanted. */
  since: number;
  /** Set once the mover has been asked: in how many rounds it has been asked again. */
  rounds?: number;
}

interface SnapshotsContext extends Records {
  readonly output: Pick<RefereeOutput, 'askForSnapshot'>;
  suspect(peer: number, reason: 'late'): void;
}

export class Snapshots {
  /** This node's own of the retained epochs, by the epoch that starts from each. */
  private readonly own = new Map<number, Bytes>();
  private readonly awaited = new Map<number, Awaited>();
  /** From replays, for segments that have yet to come. */
  private readonly replayed = new Map<number, Bytes>();

  constructor(private readonly referee: SnapshotsContext) {}

  keepOwn(epoch: number, snapshot: Bytes): void {
    this.own.set(epoch, snapshot);
    this.own.delete(epoch - this.referee.match.schedule.retainedEpochs);
  }

  ownAt(epoch: number): Bytes | undefined {
    return this.own.get(epoch);
  }

  lacks(segment: Segment): boolean {
    if (!segment.movement.lacksSnapshot) return false;
    return !!(this.awaited.get(this.keyOf(segment.envelope))?.segment ?? segment).movement
      .lacksSnapshot;
  }

  /** Calls `use` once the segment can be judged, which may be now, or never. */
  whenHere(segment: Segment, use: (whole: Segment) => void): void {
    if (!segment.movement.lacksSnapshot) return use(segment);
    const { envelope } = segment;
    const awaited = this.await(segment);
    // A second header for the epoch convicts its mover with nothing judged.
    if (!awaited.segment.envelope.sameHeader(envelope)) return;
    if (!awaited.segment.movement.lacksSnapshot) return use(awaited.segment);
    awaited.uses.push(use);
    awaited.since = this.referee.epoch;
    const replayed = this.replayed.get(this.keyOf(envelope));
    if (replayed && this.offer(envelope, replayed)) this.replayed.delete(this.keyOf(envelope));
  }

  /** From now on the mover owes this node the snapshot, if the segment lacks one. */
  ask(segment: Segment): void {
    if (!this.lacks(segment)) return;
    const awaited = this.await(segment);
    if (awaited.rounds !== undefined) return;
    [awaited.rounds, awaited.since] = [0, this.referee.epoch];
    const { author: mover, epoch } = segment.envelope;
    this.referee.output.askForSnapshot?.({ mover, epoch });
  }

  /** False unless a segment was waiting for just these bytes. */
  offer(slot: Pick<Envelope, 'author' | 'epoch'>, snapshot: Bytes): boolean {
    const awaited = this.awaited.get(this.keyOf(slot));
    const whole = awaited?.segment.envelope.withSnapshot(snapshot)?.segment;
    if (!awaited || !whole) return false;
    awaited.segment = whole;
    // A chain that is replayed for the podium may be hours long.
    if (awaited.rounds === undefined) this.awaited.delete(this.keyOf(slot));
    this.markWithholders();
    for (const use of awaited.uses.splice(0)) use(whole);
    return true;
  }

  /**
   * The segment was replayed and found clean, so the next one needs nothing from its mover. With `keep`,
   * it is held for a replay that has yet to ask, though another check takes it first.
   */
  endedIn({ author, epoch }: Envelope, snapshot: Bytes, keep = false): void {
    const next = { author, epoch: epoch + 1 };
    if (!this.offer(next, snapshot) || keep) this.replayed.set(this.keyOf(next), snapshot);
  }

  /** What to ask for again. Call it twice an epoch. */
  round(): Subject[] {
    const { referee, awaited } = this;
    const { retainedEpochs } = referee.match.schedule;
    const owed: Subject[] = [];
    for (const [key, one] of awaited) {
      const { author: mover, epoch } = one.segment.envelope;
      const here = !one.segment.movement.lacksSnapshot;
      // A mover forgets its own after that long, and its clock may be ahead.
      const oldest = referee.epoch - (here ? LIMITS.voteAge : retainedEpochs - LIMITS.voteAge);
      if (one.since < oldest) awaited.delete(key);
      const forgiven = epoch < oldest || referee.roster.hasLeft(mover, referee.epoch);
      if (forgiven && !here) one.rounds = undefined;
      if (here || one.rounds === undefined || referee.isEjected(mover)) continue;
      // A backlog is this node's own, so only a round in which it asks counts against the mover.
      if (owed.filter((other) => other.mover === mover).length === SNAPSHOTS_PER_ROUND) continue;
      one.rounds++;
      owed.push({ mover, epoch });
    }
    this.markWithholders();
    for (const mover of referee.archive.withholding) referee.suspect(mover, 'late');
    return owed;
  }

  private markWithholders(): void {
    const { archive, match } = this.referee;
    const patience = 2 * match.schedule.atLeast(LIMITS.oldHole);
    archive.withholding.clear();
    for (const { segment, rounds = 0 } of this.awaited.values())
      if (rounds > patience && segment.movement.lacksSnapshot)
        archive.withholding.add(segment.envelope.author);
  }

  private await(segment: Segment): Awaited {
    const key = this.keyOf(segment.envelope);
    if (!this.awaited.has(key))
      this.awaited.set(key, { segment, uses: [], since: this.referee.epoch });
    return this.awaited.get(key)!;
  }

  private keyOf({ author, epoch }: Pick<Envelope, 'author' | 'epoch'>): number {
    return epoch * this.referee.match.capacity + author;
  }
}
