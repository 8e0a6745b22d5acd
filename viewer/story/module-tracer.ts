import { inMetres, inUnits } from '../../games/module/encoding.js';
import type { ModuleMatch } from '../../games/module/game.js';
import type { ModuleMovement } from '../../games/module/movement.js';
import type { Segment } from '../../protocol/envelope.js';
import type { Subject, Vote } from '../../protocol/vote.js';
import type { Point } from '../api.js';
import { pathsOfSamples, type Paths } from './paths.js';
import type { ReadFlight, Tracer } from './tracer.js';

/** A module's segment signs no path, so the claimed one is the harness's record of it. */
export class ModuleTracer implements Tracer {
  constructor(
    private readonly match: ModuleMatch,
    private readonly readFlight: ReadFlight,
  ) {}

  ofSegment({ envelope, movement }: Segment): Paths {
    const { frames, claimedPosition } = movement as ModuleMovement;
    // In the record's units, so that rounding is not taken for straying.
    const replayed = frames.map(({ position }): Point => [...inMetres(inUnits(position))]);
    const recorded = this.recorded({ mover: envelope.author, epoch: envelope.epoch });
    // A mover may sign a segment that it never played.
    const played = recorded && recorded.at(-1)!.join() === claimedPosition.join();
    const lawful = [
      recorded?.[0] ?? replayed.at(0) ?? ([...claimedPosition] as Point),
      ...replayed,
    ];
    if (!played) return { claimed: [...lawful.slice(0, -1), [...claimedPosition]], lawful };
    const strays = lawful.findIndex((point, i) => point.join() !== recorded[i].join());
    return { claimed: recorded, lawful, strays: strays < 0 ? undefined : strays };
  }

  ofRecord(subject: Subject, truth?: Vote): ReturnType<Tracer['ofRecord']> {
    const claimed = this.recorded(subject);
    return claimed && truth && { paths: { claimed, lawful: null }, truth };
  }

  private recorded({ mover, epoch }: Subject): Point[] | undefined {
    const first = this.match.schedule.firstTick(epoch);
    const flown = this.readFlight(mover, first - 1, first + this.match.ticksDueIn(mover, epoch));
    return flown && pathsOfSamples({ ...flown, lead: 1 }).claimed;
  }
}
