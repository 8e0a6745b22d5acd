import { equals } from 'uint8arrays/equals';
import type { Cadence } from '../protocol/cadence.js';
import type { Segment } from '../protocol/envelope.js';
import { LIMITS } from '../protocol/limits.js';
import type { Update } from '../protocol/update.js';
import { doubleUpdate, falseUpdate } from '../referee/proof.js';
import type { Referee } from '../referee/referee.js';
import type { Outbox, Outcome } from './machine.js';

/** One mover's updates of one epoch, by tick. */
interface Batch {
  mover: number;
  epoch: number;
  updates: Map<number, Update>;
}

/**
 * Takes the others' updates, and holds them against their segments. It takes one for each tick of
 * the cadence and no more, which bounds both the signatures that it checks and what it keeps.
 */
export class UpdateReceiver {
  /** Those that have yet to be compared. */
  private readonly batches = new Map<number, Batch>();
  /** The last epoch whose segments are overdue. */
  private overdue = -1;

  constructor(
    private readonly cadence: Cadence,
    private readonly referee: Referee,
    private readonly outbox: Outbox,
    /** Told of each update that is news, and may be shown. */
    private readonly seen: (update: Update) => void,
    /** Told instead of each new update that its segment has overtaken. */
    private readonly overtaken?: (update: Update) => void,
  ) {}

  /** The update must be due. */
  take(update: Update): Outcome {
    const { referee } = this;
    const { archive, match } = referee;
    const { mover, tick } = update;
    if (!this.cadence.includes(tick)) return 'over-rate';
    const epoch = match.schedule.epochOf(tick);
    const segment = archive.get(mover, epoch)?.segment;
    const key = this.key(mover, epoch);
    const held = this.batches.get(key)?.updates.get(tick);
    const awaited =
      epoch >= match.firstEpochOf(mover) &&
      !archive.isPast(mover, epoch) &&
      !this.hasExpired(mover, epoch);
    const wanted = segment ?? (awaited && !archive.hasOldHole(mover, epoch));
    if (!wanted || referee.isEjected(mover) || (held && equals(held.state, update.state)))
      return 'nothing';
    if (held && referee.standings.isConvicted(mover)) return 'nothing';
    if (segment && !this.batches.has(key) && !update.contradicts(segment)) return 'nothing';

    this.outbox.verified();
    if (!update.authentic) return 'forged';
    if (held) referee.convict(doubleUpdate(held, update));
    else {
      const batch = this.batches.get(key) ?? { mover, epoch, updates: new Map() };
      this.batches.set(key, batch).get(key)!.updates.set(tick, update);
      (segment ? this.overtaken : this.seen)?.(update);
      if (segment) this.compare(segment);
    }
    return 'nothing';
  }

  /** Call it with each new segment. If an update is missing, it may be just behind, so the rest wait for the next round. */
  compare(segment: Segment): void {
    const { author, epoch } = segment.envelope;
    const batch = this.batches.get(this.key(author, epoch));
    if (batch && batch.updates.size >= segment.updateTicks.length) this.settle(batch, segment);
  }

  /** The segments of `overdue` should have come by now. */
  round(overdue: number): void {
    this.overdue = overdue;
    for (const [key, batch] of this.batches) {
      const { mover, epoch } = batch;
      const segment = this.referee.archive.get(mover, epoch)?.segment;
      if (segment && epoch <= overdue) this.settle(batch, segment);
      else if (this.hasExpired(mover, epoch) || this.referee.isEjected(mover))
        this.batches.delete(key);
    }
  }

  /** The movers whose updates of `epoch` still wait for their segment. */
  awaiting(epoch: number): number[] {
    return [...this.batches.values()].flatMap((batch) =>
      batch.epoch === epoch ? batch.mover : [],
    );
  }

  /** One hash, if the segment signs just these updates. Whether it bears them out is for its referees. */
  private settle({ mover, epoch, updates }: Batch, segment: Segment): void {
    this.batches.delete(this.key(mover, epoch));
    const states = segment.updateTicks.flatMap((tick) => updates.get(tick)?.state ?? []);
    if (states.length === updates.size && segment.signsUpdates(states)) return;
    const { snapshots } = this.referee;
    // Loss alone is no reason to fetch a snapshot. A seat has it anyway.
    if (updates.size >= segment.updateTicks.length) snapshots.ask(segment);
    snapshots.whenHere(segment, (whole) => {
      this.outbox.noteChecked([whole]);
      const differing = [...updates.values()].find((update) => update.contradicts(whole));
      if (differing) this.referee.convict(falseUpdate(whole.envelope, differing));
    });
  }

  /** A followed mover's updates wait for as long as its hole does, so that all that was shown gets compared. */
  private hasExpired(mover: number, epoch: number): boolean {
    const { archive, match, roster } = this.referee;
    if (epoch > roster.lastPlayedBy(mover) || roster.hasLeft(mover, this.overdue)) return true;
    return (
      !archive.follows(mover) && epoch < this.overdue - match.schedule.atLeast(LIMITS.updatesKept)
    );
  }

  private key(mover: number, epoch: number): number {
    return epoch * this.referee.match.capacity + mover;
  }
}
