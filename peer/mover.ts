import { sampleAt } from '../kernels/kernel.js';
import type { Flight } from '../physics/flight.js';
import type { Ship } from '../physics/ship.js';
import { NO_BYTES, type Bytes } from '../protocol/crypto.js';
import type { Match } from '../protocol/match.js';
import { encodeSegment, type Segment } from '../protocol/segment.js';
import type { History } from '../referee/history.js';

/** Samples that have been flown, and are in no segment yet. */
export interface Unsigned {
  firstTick: number;
  samples: Ship[];
}

/**
 * A peer's own ship. Each tick is flown once, whether an update or a segment asks for it first, so
 * the two cannot differ. All that it needs is the last signed segment and what is `unsigned`, so a
 * peer that restarts with those goes on where it stopped.
 */
export class Mover {
  /** The last tick that is in a segment, and the ship at that tick. */
  private signedTick: number;
  private signed: Ship;
  private readonly ahead: Ship[];

  constructor(
    private readonly match: Match,
    private readonly self: number,
    private readonly flight: Flight,
    private readonly own: History,
    stored?: Unsigned,
  ) {
    const last = own.get(own.next - 1)?.segment;
    this.signedTick = Math.min(match.ticksDue(self), match.schedule.firstTick(own.next) - 1);
    this.signed = last ? tailOf(last, 1)[0] : match.spawn(self);
    this.ahead = stored?.samples.slice(this.signedTick + 1 - stored.firstTick) ?? [];
  }

  get unsigned(): Unsigned {
    return { firstTick: this.signedTick + 1, samples: this.ahead };
  }

  get lastTick(): number {
    return this.signedTick + this.ahead.length;
  }

  /** Flies on to `tick`, unless it has already, and gives the latest sample. */
  flyTo(tick: number): Ship {
    const { ahead } = this;
    while (this.lastTick < tick)
      ahead.push(this.flight.advance(ahead.at(-1) ?? this.signed, this.lastTick + 1));
    return ahead.at(-1) ?? this.signed;
  }

  /** Flies what is left of the next epoch, and encodes it. Empty once the flight is over. */
  segment(epoch: number): Bytes {
    const { match, self } = this;
    const due = match.samplesDue(self, epoch);
    if (due === 0) return NO_BYTES;
    const before = this.own.get(epoch - 1)?.segment;
    const lead = match.leadLength(epoch);
    this.flyTo(this.signedTick + due);
    const samples = (before ? tailOf(before, lead) : [this.signed]).concat(
      this.ahead.splice(0, due),
    );
    this.signedTick += due;
    this.signed = samples[samples.length - 1];
    return encodeSegment(before?.envelope.segmentHash ?? NO_BYTES, samples, lead);
  }
}

function tailOf({ batch }: Segment, length: number): Ship[] {
  return Array.from({ length }, (_, i) => sampleAt(batch.planes, batch.length - length + i));
}
