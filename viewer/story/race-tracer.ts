import { NO_SCORE } from '../../games/race/claim.js';
import { sampleAt, type Batch } from '../../games/race/kernels/kernel.js';
import { raceMovementIn } from '../../games/race/movement.js';
import { FIELDS } from '../../games/race/physics/ship.js';
import type { RaceMatch } from '../../games/race/race.js';
import { encodeBody } from '../../games/race/segment.js';
import { SteppedMovement } from '../../games/race/stepped-movement.js';
import type { Segment } from '../../protocol/envelope.js';
import type { Header } from '../../protocol/generated/wire.js';
import { isViolation, type Subject, type Vote } from '../../protocol/vote.js';
import { pathsOfSamples, pathsOfStepped, type Paths } from './paths.js';
import type { ReadFlight, Tracer } from './tracer.js';

export class RaceTracer implements Tracer {
  constructor(
    private readonly match: RaceMatch,
    private readonly readFlight: ReadFlight,
    private readonly headerOf: (mover: number, epoch: number) => Header | undefined,
  ) {}

  ofSegment(segment: Segment, truth: Vote): Paths {
    const movement = raceMovementIn(segment);
    const { header, firstTick, lastTick, baseTick, batch } = movement;
    if (movement instanceof SteppedMovement)
      return pathsOfStepped(movement, this.readFlight(header.author, firstTick - 1, lastTick + 1));
    const from = isViolation(truth) ? truth.firstBadTick - baseTick : undefined;
    const { claimed, lawful } = pathsOfSamples(batch, from);
    // A sampled segment may carry no controls to fly by.
    const { fields } = this.match.game.kernelSchedule.planAt(header.epoch);
    if (fields.length === FIELDS.length) return { claimed, lawful };
    const flown = this.readFlight(header.author, baseTick, lastTick + 1);
    return {
      claimed,
      lawful: flown
        ? this.pathsOfFlight(flown, { mover: header.author, epoch: header.epoch }, truth).lawful
        : null,
    };
  }

  ofRecord({ mover, epoch }: Subject, honest?: Vote): ReturnType<Tracer['ofRecord']> {
    const { match } = this;
    const [first, lead] = [match.schedule.firstTick(epoch), match.game.leadLength(epoch)];
    const flown = this.readFlight(mover, first - lead, first + match.ticksDueIn(mover, epoch));
    const truth = flown && (honest ?? this.recomputeVote(flown, mover, epoch));
    return truth && { paths: this.pathsOfFlight(flown, { mover, epoch }, truth), truth };
  }

  /** From the harness's own record, which starts with the epoch's lead-in. */
  private pathsOfFlight(flown: Batch, { mover, epoch }: Subject, truth: Vote): Paths {
    const { game, schedule } = this.match;
    const lead = game.leadLength(epoch, this.match.firstEpochOf(mover));
    const { stepped } = game.kernelSchedule.planAt(epoch);
    const judged =
      stepped || !isViolation(truth) ? 0 : truth.firstBadTick - schedule.firstTick(epoch);
    const paths = pathsOfSamples({ ...flown, lead }, lead + judged);
    if (game.surroundings && !flown.limits.scene) return { claimed: paths.claimed, lawful: null };
    return { ...paths, strays: stepped ? paths.strays : undefined };
  }

  /**
   * The true vote, for a committee with no honest referee: it writes the segment again, and judges
   * that. It gives up among bodies, since a record holds no citations, and a live one no pushes.
   */
  private recomputeVote({ planes, length }: Batch, mover: number, epoch: number): Vote | undefined {
    const { game } = this.match;
    const [header, before] = [epoch, epoch - 1].map((one) => this.headerOf(mover, one));
    if (game.surroundings || !header) return undefined;
    const samples = Array.from({ length }, (_, i) => sampleAt(planes, i));
    const body = encodeBody(game.layoutOf(mover, epoch), samples, before ?? NO_SCORE);
    return game.decode(header, body, [])?.judge();
  }
}
