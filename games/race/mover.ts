import { concat } from 'uint8arrays/concat';
import type { Mover, MoverContext, PlayedEpoch, Stored } from '../../peer/mover.js';
import { NO_BYTES, words, type Bytes } from '../../protocol/crypto.js';
import { Envelope } from '../../protocol/envelope.js';
import { Segment } from '../../protocol/generated/wire.js';
import { NO_SCORE, scoreAfter, writePose, type Score } from './claim.js';
import { raceMovementIn } from './movement.js';
import { Neighbourhood } from './neighbourhood.js';
import type { Flight } from './physics/flight.js';
import type { Ship } from './physics/ship.js';
import type { RaceMatch } from './race.js';
import { readShips, readWords, writeShips } from './samples.js';
import { carried, encodeBody } from './segment.js';

/** A peer's own ship. With its last signed segment and what was `unsigned`, it goes on after a restart. */
export class RaceMover implements Mover {
  /** The last tick that is in a segment, the score then, and the samples that the next repeats. */
  private signedTick: number;
  private score: Score = NO_SCORE;
  private signed: Ship[];
  private ahead: Ship[] = [];
  private readonly neighbourhood?: Neighbourhood;

  constructor(
    private readonly match: RaceMatch,
    private readonly self: number,
    private readonly flight: Flight,
    { last, citable = () => [], stored }: MoverContext = {},
  ) {
    const { game } = match;
    if (last) {
      const { lastTick, header, samples, body } = raceMovementIn(last);
      this.signedTick = lastTick;
      this.score = { score: header.score, scoreTick: header.scoreTick };
      this.signed = samples.with(-1, { ...body.end, push: samples.at(-1)!.push });
    } else [this.signedTick, this.signed] = [match.startTickOf(self), [game.spawn(self)]];
    this.neighbourhood =
      game.surroundings && new Neighbourhood(match, game.surroundings, self, citable);
    if (stored) this.restore(stored);
  }

  get playedTick(): number {
    return this.signedTick + this.ahead.length;
  }

  /** At `playedTick`. */
  get ship(): Ship {
    return this.at(this.playedTick);
  }

  /** How many targets it has reached by `playedTick`. */
  get targetsReached(): number {
    const path = [this.signed.at(-1)!, ...this.ahead].slice(0, -1);
    const course = this.match.game.course(this.self);
    return scoreAfter(this.score, course, path, this.signedTick + 1).score;
  }

  get readyTick(): number {
    return this.flight.readyTick ?? Infinity;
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
      const from = this.at(next - 1);
      this.ahead.push(this.flight.advance(from, next, this.neighbourhood?.around(from, next)));
    }
  }

  stateAt(tick: number): Bytes {
    const { game, schedule } = this.match;
    const { fields } = game.layoutOf(this.self, schedule.epochOf(tick));
    return writeShips([carried(this.at(tick), fields)]);
  }

  close(epoch: number): PlayedEpoch {
    const { game } = this.match;
    const firstEpoch = this.match.firstEpochOf(this.self);
    const layout = game.layoutOf(this.self, epoch, firstEpoch);
    const { lead, ticks } = layout;
    this.advanceTo(this.signedTick + ticks);
    const samples = [...this.signed.slice(-lead), ...this.ahead.splice(0, ticks)];
    const body = encodeBody(layout, samples, this.score);
    const path = samples.slice(lead - 1, -1);
    this.score = scoreAfter(this.score, game.course(this.self), path, this.signedTick + 1);
    this.signedTick += ticks;
    this.signed = samples.slice(-game.leadLength(epoch + 1, firstEpoch));
    const claim = { pose: writePose(samples.at(-1)!), ...this.score };
    return { body, cited: this.neighbourhood?.close(epoch) ?? [], claim };
  }

  /** `tick` is the last that is signed, or a later one that has been played. */
  private at(tick: number): Ship {
    return tick === this.signedTick ? this.signed.at(-1)! : this.ahead[tick - this.signedTick - 1];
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
      ship.push = neighbourhood.around(this.at(tick - 1), tick).push;
    });
  }
}
