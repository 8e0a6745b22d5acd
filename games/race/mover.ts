import { concat } from 'uint8arrays/concat';
import type { Mover, MoverContext } from '../../peer/mover.js';
import type { Stored } from '../../peer/store.js';
import { NO_BYTES, words, type Bytes } from '../../protocol/crypto.js';
import { Envelope } from '../../protocol/envelope.js';
import { Segment } from '../../protocol/generated/wire.js';
import { raceMovementIn } from './movement.js';
import { Neighbourhood } from './neighbourhood.js';
import type { Flight } from './physics/flight.js';
import type { Ship } from './physics/ship.js';
import type { RaceMatch } from './race.js';
import { readShips, readWords, writeShips } from './samples.js';
import { encodeSegment } from './segment.js';

/** A peer's own ship. With its last signed segment and what was `unsigned`, it goes on after a restart. */
export class RaceMover implements Mover {
  private readonly own: MoverContext['own'];
  /** The last tick that is in a segment, and the ship at that tick. */
  private signedTick: number;
  private signed: Ship;
  private ahead: Ship[] = [];
  private readonly neighbourhood?: Neighbourhood;

  constructor(
    private readonly match: RaceMatch,
    private readonly self: number,
    private readonly flight: Flight,
    { own, citable = () => [], stored }: MoverContext,
  ) {
    const { game, schedule } = match;
    const last = own.get(own.next - 1)?.segment;
    this.own = own;
    this.signedTick = Math.min(game.lastTick(self), schedule.firstTick(own.next) - 1);
    this.signed = last ? raceMovementIn(last).ships(1)[0] : game.spawn(self);
    this.neighbourhood =
      game.surroundings && new Neighbourhood(match, game.surroundings, self, citable);
    if (stored) this.restore(stored);
  }

  get playedTick(): number {
    return this.signedTick + this.ahead.length;
  }

  get readyTick(): number {
    return this.flight.readyTick ?? Infinity;
  }

  get state(): Bytes {
    return writeShips([this.latest]);
  }

  get unsigned(): Stored {
    const parts = new Map<string, Bytes>();
    // Citations are stored before samples: after a crash between the two, extra citations do no harm.
    if (this.match.game.citationLag !== undefined) {
      const citations = this.neighbourhood!.cited.map(({ header }) => header);
      parts.set('cited', new Uint8Array(Segment.encode({ citations })));
    }
    return parts.set('flown', concat([words(this.signedTick + 1), writeShips(this.ahead)]));
  }

  advanceTo(tick: number): void {
    for (let next = this.playedTick + 1; next <= tick; next++) {
      const from = this.latest;
      this.ahead.push(this.flight.advance(from, next, this.neighbourhood?.around(from, next)));
    }
  }

  segment(epoch: number): Bytes {
    const due = this.match.ticksDueIn(this.self, epoch);
    if (due === 0) return NO_BYTES;
    const before = this.own.get(epoch - 1)?.segment;
    const lead = this.match.game.leadLength(epoch);
    this.advanceTo(this.signedTick + due);
    const tail = before ? raceMovementIn(before).ships(lead) : [this.signed];
    const samples = tail.concat(this.ahead.splice(0, due));
    this.signedTick += due;
    this.signed = samples[samples.length - 1];
    const previous = before?.envelope.segmentHash ?? NO_BYTES;
    return encodeSegment(previous, samples, lead, this.neighbourhood?.close(epoch));
  }

  private get latest(): Ship {
    return this.ahead.at(-1) ?? this.signed;
  }

  private restore(stored: Stored): void {
    const { match, neighbourhood } = this;
    const flown = stored.get('flown');
    if (!flown) return;
    const [firstTick] = readWords(flown.subarray(0, 4));
    this.ahead = readShips(flown.subarray(4)).slice(this.signedTick + 1 - firstTick);
    if (!neighbourhood) return;

    // Pushes are not stored: they follow from the samples, and from the ships that were met.
    const { citations } = Segment.decode(stored.get('cited') ?? NO_BYTES);
    const cited = citations.flatMap((header) => Envelope.read(match, { header }) ?? []);
    this.ahead.forEach((ship, i) => {
      const tick = this.signedTick + 1 + i;
      const epoch = match.schedule.epochOf(tick);
      if (tick === match.schedule.firstTick(epoch)) neighbourhood.resume(epoch, cited);
      ship.push = neighbourhood.around(this.ahead[i - 1] ?? this.signed, tick).push;
    });
  }
}
