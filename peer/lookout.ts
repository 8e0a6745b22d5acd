import { sameShip } from '../physics/ship.js';
import type { Cadence } from '../protocol/cadence.js';
import { LIMITS } from '../protocol/limits.js';
import type { Match } from '../protocol/match.js';
import type { Segment } from '../protocol/segment.js';
import type { Update } from '../protocol/update.js';
import { falseUpdate } from '../referee/proof.js';
import type { Referee } from '../referee/referee.js';
import type { Refusal } from './machine.js';

/**
 * Takes the others' updates, and holds each against its segment. It takes one for each tick of the
 * cadence and no more, which bounds both the signatures that it checks and what it keeps.
 */
export class Lookout {
  /** For each mover, by tick: the updates whose segment is still to come. */
  private readonly kept: Map<number, Update>[];
  private readonly keptEpochs: number;

  constructor(
    private readonly match: Match,
    private readonly cadence: Cadence,
    private readonly referee: Referee,
    /** Told of each update that is news. */
    private readonly seen: (update: Update) => void,
  ) {
    this.kept = match.members.map(() => new Map<number, Update>());
    this.keptEpochs = Math.ceil(LIMITS.updatesKept * Math.max(1, 1000 / match.schedule.epochMs));
  }

  /** Says why, if the update is one that no honest node would have sent. */
  take(update: Update, nowMs: number): Refusal | undefined {
    const { mover, tick } = update;
    const { schedule } = this.match;
    if (!this.cadence.includes(tick)) return 'over-rate';
    if (this.referee.isEjected(mover)) return undefined;
    const history = this.referee.histories[mover];
    const epoch = schedule.epochOf(tick);

    if (epoch < history.next) {
      const segment = history.accepted(epoch);
      if (!segment || !update.contradicts(segment)) return undefined;
      if (this.referee.standings.isConvicted(mover)) return undefined;
      if (!update.authentic) return 'forged';
      this.referee.convict(falseUpdate(segment.envelope, update));
      return undefined;
    }
    const held = this.kept[mover].get(tick);
    if (held && sameShip(held.ship, update.ship)) return undefined;
    if (held) return update.authentic ? 'over-rate' : 'forged';
    // The newest are left rather than the oldest forgotten, so that all that is shown gets compared.
    if (epoch >= history.next + this.keptEpochs) return undefined;
    if (schedule.tickMs(tick) > nowMs + LIMITS.epochsAhead * schedule.epochMs) return undefined;
    if (!update.authentic) return 'forged';
    this.kept[mover].set(tick, update);
    this.seen(update);
    return undefined;
  }

  /** Call it with each segment as it is accepted. */
  compare(segment: Segment): void {
    const { envelope } = segment;
    const kept = this.kept[envelope.author];
    for (const [tick, update] of kept) {
      if (this.match.schedule.epochOf(tick) > envelope.epoch) continue;
      kept.delete(tick);
      if (update.contradicts(segment)) this.referee.convict(falseUpdate(envelope, update));
    }
  }
}
