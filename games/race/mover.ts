import type { Flight } from './physics/flight.js';
import type { Ship } from './physics/ship.js';
import { NO_BYTES, type Bytes } from '../../protocol/crypto.js';
import type { Envelope } from '../../protocol/envelope.js';
import type { Match } from '../../protocol/match.js';
import { encodeSegment, shipIn, type Segment } from '../../protocol/segment.js';
import type { History } from '../../referee/history.js';
import { Neighbourhood, type Held } from './neighbourhood.js';

/** Samples that have been flown, and are in no segment yet. */
export interface Unsigned {
  firstTick: number;
  samples: Ship[];
  /** The ships that they touched. */
  cited: Envelope[];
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
  private readonly neighbourhood?: Neighbourhood;

  constructor(
    private readonly match: Match,
    private readonly self: number,
    private readonly flight: Flight,
    private readonly own: History,
    stored?: Unsigned,
    held: Held = () => [],
  ) {
    const last = own.get(own.next - 1)?.segment;
    this.signedTick = Math.min(match.ticksDue(self), match.schedule.firstTick(own.next) - 1);
    this.signed = last ? tailOf(last, 1)[0] : match.spawn(self);
    this.ahead = stored?.samples.slice(this.signedTick + 1 - stored.firstTick) ?? [];
    const { surroundings } = match;
    this.neighbourhood = surroundings && new Neighbourhood(match, surroundings, self, held);
    if (stored && this.neighbourhood) this.resume(this.neighbourhood, stored.cited);
  }

  /** Pushes are not stored: they follow from the samples, and from the ships that were met. */
  private resume(neighbourhood: Neighbourhood, cited: readonly Envelope[]): void {
    const { schedule } = this.match;
    this.ahead.forEach((ship, i) => {
      const tick = this.signedTick + 1 + i;
      const epoch = schedule.epochOf(tick);
      if (tick === schedule.firstTick(epoch)) neighbourhood.resume(epoch, cited);
      ship.push = neighbourhood.around(this.ahead[i - 1] ?? this.signed, tick).push;
    });
  }

  get unsigned(): Unsigned {
    return {
      firstTick: this.signedTick + 1,
      samples: this.ahead,
      cited: this.neighbourhood?.cited ?? [],
    };
  }

  get lastTick(): number {
    return this.signedTick + this.ahead.length;
  }

  /** Flies on to `tick`, unless it has already, and gives the latest sample. */
  flyTo(tick: number): Ship {
    const { ahead } = this;
    for (let next = this.lastTick + 1; next <= tick; next++) {
      const from = ahead.at(-1) ?? this.signed;
      ahead.push(this.flight.advance(from, next, this.neighbourhood?.around(from, next)));
    }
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
    const tail = before ? tailOf(before, lead) : [this.signed];
    const samples = tail.concat(this.ahead.splice(0, due));
    this.signedTick += due;
    this.signed = samples[samples.length - 1];
    return encodeSegment(
      before?.envelope.segmentHash ?? NO_BYTES,
      samples,
      lead,
      this.neighbourhood?.close(epoch),
    );
  }
}

function tailOf(segment: Segment, length: number): Ship[] {
  const tail: Ship[] = [];
  for (let i = segment.samples.length - length; tail.length < length; i++)
    tail.push(shipIn(segment, i));
  return tail;
}
