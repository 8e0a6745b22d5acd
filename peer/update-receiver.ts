import { equals } from 'uint8arrays/equals';
import type { Cadence } from '../protocol/cadence.js';
import type { Segment } from '../protocol/envelope.js';
import { LIMITS } from '../protocol/limits.js';
import type { Match } from '../protocol/match.js';
import type { Update } from '../protocol/update.js';
import { falseUpdate } from '../referee/proof.js';
import type { Referee } from '../referee/referee.js';
import type { Outbox, Refusal } from './machine.js';

/**
 * Takes the others' updates, and holds each against its segment. It takes one for each tick of the
 * cadence and no more, which bounds both the signatures that it checks and what it keeps.
 */
export class UpdateReceiver {
  /** For each mover, by tick: the updates whose segment is still to come. */
  private readonly kept = new Map<number, Map<number, Update>>();
  private sweptEpoch = 0;
  private readonly keptEpochs: number;

  constructor(
    private readonly match: Match,
    private readonly cadence: Cadence,
    private readonly referee: Referee,
    private readonly outbox: Outbox,
    /** Told of each update that is news. */
    private readonly seen: (update: Update) => void,
  ) {
    this.keptEpochs = Math.ceil(LIMITS.updatesKept * Math.max(1, 1000 / match.schedule.epochMs));
  }

  /** Says why, if the update is one that no honest node would have sent. */
  take(update: Update, nowMs: number): Refusal | undefined {
    const { mover, tick } = update;
    const { schedule } = this.match;
    if (!this.cadence.includes(tick)) return 'over-rate';
    if (this.referee.isEjected(mover)) return undefined;
    const epoch = schedule.epochOf(tick);
    const nowEpoch = Math.floor(nowMs / schedule.epochMs);
    this.sweep(nowEpoch);
    const { archive } = this.referee;
    const segment = archive.accepted(mover, epoch);
    // Of a mover whose chain is not followed here, the clock says which segments may still come.
    const next = archive.histories.get(mover)?.next ?? nowEpoch - LIMITS.epochsAhead;

    if (segment || epoch < next) {
      if (!segment || !update.contradictionIn(segment)) return undefined;
      if (this.referee.standings.isConvicted(mover)) return undefined;
      if (!this.verify(update)) return 'forged';
      this.referee.convict(falseUpdate(segment.envelope, update));
      return undefined;
    }
    const held = this.kept.get(mover)?.get(tick);
    if (held && equals(held.state, update.state)) return undefined;
    if (held) return this.verify(update) ? 'over-rate' : 'forged';
    // The newest are left rather than the oldest forgotten, so that all that is shown gets compared.
    if (epoch >= next + this.keptEpochs) return undefined;
    if (schedule.isFarAhead(tick, nowMs)) return undefined;
    if (!this.verify(update)) return 'forged';
    this.kept.set(mover, (this.kept.get(mover) ?? new Map<number, Update>()).set(tick, update));
    this.seen(update);
    return undefined;
  }

  /** Call it with each segment as it is accepted. */
  compare(segment: Segment): void {
    const { envelope } = segment;
    const kept = this.kept.get(envelope.author);
    kept?.forEach((update, tick) => {
      if (this.match.schedule.epochOf(tick) !== envelope.epoch) return;
      kept.delete(tick);
      if (update.contradictionIn(segment)) this.referee.convict(falseUpdate(envelope, update));
    });
  }

  /** The movers whose updates of `epoch` still wait for their segment. */
  awaiting(epoch: number): number[] {
    const due = (tick: number): boolean => this.match.schedule.epochOf(tick) === epoch;
    return [...this.kept].flatMap(([mover, kept]) => ([...kept.keys()].some(due) ? mover : []));
  }

  private verify(update: Update): boolean {
    this.outbox.verified();
    return update.authentic;
  }

  /** Forgets the updates of movers that have gone out of sight, and whose segments never came. */
  private sweep(epoch: number): void {
    if (!this.match.sectors || epoch === this.sweptEpoch) return;
    this.sweptEpoch = epoch;
    const oldest = this.match.schedule.firstTick(epoch - this.keptEpochs);
    for (const [mover, kept] of this.kept) {
      if (this.referee.archive.follows(mover)) continue;
      for (const tick of kept.keys()) if (tick < oldest) kept.delete(tick);
      if (kept.size === 0) this.kept.delete(mover);
    }
  }
}
