import type { Bytes } from '../../protocol/crypto.js';
import type { Fault, Vote } from '../../protocol/game.js';
import type { Box } from './box.js';
import { checkpointOf, checkpointTicks, COARSE_BITS, positionAt } from './checkpoint.js';
import { scoreAfter } from './claim.js';
import { differenceOf, inMetres } from './difference.js';
import { judgeInputs, Replay, type Inputs } from './kernels/inputs.js';
import { CLEAN, type Finding } from './kernels/kernel.js';
import { illegality } from './kernels/legal.js';
import { RaceMovement, voteFrom, type MovementParts } from './movement.js';
import { inputsOf, verdictOn, type WireSegment } from './packed.js';
import { stride } from './physics/contact.js';
import { METRE } from './physics/fixed.js';
import { copyOf, legalControls, positionOf, velocityOf, type Ship } from './physics/ship.js';
import { length, subtract, type Vector } from './physics/vector.js';
import { decodeBody, type Body, type SteppedBody } from './segment.js';

const GIVES = 'the signed controls take';
/** A distance from a checkpoint is given only if it is well above the checkpoint's rounding. */
const MEASURABLE = 4 << COARSE_BITS;

/** A segment that gives its controls. Its samples are whatever a replay of those gives. */
export class SteppedMovement extends RaceMovement {
  /** Without its controls and checkpoints, which take five times the memory of their bytes. */
  readonly body: Body;
  private knownBounds?: Box;

  constructor(
    parts: MovementParts,
    { leadIn, scoreBefore, end }: Body,
    private readonly bytes: Bytes,
  ) {
    super(parts);
    this.body = { leadIn, scoreBefore, end };
  }

  /** As a device takes it. */
  get wire(): WireSegment {
    const { race, header, firstTick, ticks } = this;
    const { author } = header;
    return {
      limits: race.limitsOf(author),
      firstTick,
      ticks,
      lead: this.body.leadIn.length,
      course: race.course(author),
      vicinity: race.surroundings?.vicinityOf(author, this.phantoms, this.bounds, firstTick, ticks),
      claim: header,
      body: this.bytes,
    };
  }

  private get inputs(): Inputs {
    return inputsOf(this.wire)!;
  }

  get flown(): readonly Ship[] {
    return this.race.recent.of(this, () => {
      const replay = new Replay(this.inputs);
      return Array.from({ length: this.ticks }, () => {
        replay.advance();
        return copyOf(replay.ship, replay.push);
      });
    });
  }

  /** Where the mover says that it was: at its start, at each checkpoint, and at its end. */
  get waypoints(): { tick: number; position: Vector }[] {
    const { race, header } = this;
    const layout = race.layoutOf(header.author, header.epoch, header.firstEpoch);
    const { checkpoints, end } = decodeBody(layout, this.bytes, this.body.end) as SteppedBody;
    const every = layout.checkpointTicks!;
    const positions = [positionOf(this.start), ...checkpoints.map(positionAt), positionOf(end)];
    return positions.map((position, i) => ({
      tick: Math.min(this.firstTick - 1 + i * every, this.lastTick),
      position,
    }));
  }

  protected get bounds(): Box {
    return (this.knownBounds ??= this.boxOfWaypoints());
  }

  /** With room to turn back between two of them at its greatest speed. */
  private boxOfWaypoints(): Box {
    const { waypoints } = this;
    const every = waypoints[1].tick - waypoints[0].tick;
    const margin = Math.max(
      ...[this.start, this.body.end].map((ship) => every * stride(length(velocityOf(ship)))),
      ...waypoints.slice(1).map((to, i) => length(subtract(to.position, waypoints[i].position))),
    );
    return [0, 1, 2].map((axis) => {
      const values = waypoints.map(({ position }) => position[axis]);
      return [Math.min(...values) - margin - METRE, Math.max(...values) + margin + METRE];
    });
  }

  judge(): Vote {
    const [firstBad, checksum] = verdictOn(this.wire);
    return this.voteFrom(firstBad, checksum, this.findings());
  }

  /** From what the replay found, and what `kernels` found in `batch`. */
  voteFrom(firstBad: number, checksum: number, findings: readonly Finding[]): Vote {
    const skipped = firstBad === CLEAN ? 0 : this.body.leadIn.length - 1;
    return voteFrom(this.baseTick, [{ firstBad: firstBad + skipped, checksum }, ...findings]);
  }

  explain(tick: number): Fault {
    const { inputs, firstTick } = this;
    if (judgeInputs(inputs).firstBad !== tick - firstTick + 1) return this.complaintAt(tick);
    return { claim: this.faultAt(tick, inputs) };
  }

  private faultAt(tick: number, inputs: Inputs): string {
    const { limits, start, end, checkpoints } = inputs;
    const due = this.flown[tick - this.firstTick];
    const impossible = illegality(start, limits);
    if (impossible) return impossible;
    if (!legalControls(due.controls)) return 'it declares a throttle past full';

    const atEnd = differenceOf(end, this.flown.at(-1)!, limits.tickRate, GIVES);
    if (tick < this.lastTick) {
      const signed =
        checkpoints[(tick - this.firstTick + 1) / checkpointTicks(limits.tickRate) - 1];
      const away = length(subtract(positionAt(signed), positionAt(checkpointOf(due))));
      if (away >= MEASURABLE) return `it is ${inMetres(away)} from where ${GIVES} it`;
      const later = Number(((this.lastTick - tick) / limits.tickRate).toFixed(3));
      return atEnd
        ? `it has left the rules, and ${later} s later ${atEnd}`
        : `it is within ${inMetres(MEASURABLE)} of where ${GIVES} it, but not in the state that they give`;
    }
    if (atEnd) return `it ${atEnd}`;
    const path = [start, ...this.flown.slice(0, -1)];
    const earned = scoreAfter(inputs.scoreBefore, inputs.course, path, this.firstTick);
    const claimed = inputs.score;
    if (claimed.score !== earned.score)
      return `it claims a score of ${claimed.score}, and the signed controls give ${earned.score}`;
    return `it claims to have last scored at tick ${claimed.scoreTick}, and the signed controls give ${earned.scoreTick}`;
  }
}
