import type { Fault, Vote } from '../../protocol/game.js';
import { boxOf, type Box } from './box.js';
import { RaceMovement, voteFrom, type MovementParts } from './movement.js';
import type { Ship } from './physics/ship.js';
import type { SampledBody } from './segment.js';

/** A segment that gives every tick's sample. Kernels judge each by the ones before it. */
export class SampledMovement extends RaceMovement {
  constructor(
    parts: MovementParts,
    private readonly unpack: () => SampledBody,
  ) {
    super(parts);
  }

  get body(): SampledBody {
    return this.race.recent.of(this, this.unpack);
  }

  get flown(): readonly Ship[] {
    return this.body.samples;
  }

  protected get bounds(): Box {
    return boxOf([this.start, ...this.flown], 1, 0);
  }

  judge(): Vote {
    return voteFrom(this.baseTick, this.findings());
  }

  explain(tick: number): Fault {
    return this.complaintAt(tick);
  }
}
