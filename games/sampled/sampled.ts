// Movement that no pilot of ours flies, as the protocol's Game: recorded tracks, and a user's own
// game under `attach`. It travels as the race's segments, and is judged by the same kernels.
import { ProtocolError } from '../../protocol/limits.js';
import type { Track } from '../race/generated/race.js';
import { shipAt, type Ship } from '../race/physics/ship.js';
import { ZERO, type Vector } from '../race/physics/vector.js';
import { Race } from '../race/race.js';
import { readShips, SAMPLE_BYTES } from '../race/samples.js';

/** A member's track says where it starts, and how long it lasts. There is no course, and no score. */
export class SampledGame extends Race {
  override readonly scored = false;

  override lastTick(mover: number): number {
    return Math.min(super.lastTick(mover), this.trackOf(mover).ticks);
  }

  override spawn(mover: number): Ship {
    const { start, vx, vy, vz } = this.trackOf(mover);
    return start ? readShips(start)[0] : { ...shipAt(ZERO), vx, vy, vz };
  }

  override course(): readonly Vector[] {
    return [];
  }

  private trackOf(mover: number): Track {
    const { track } = this.entrant(mover);
    if (track && (track.start?.length ?? SAMPLE_BYTES) === SAMPLE_BYTES) return track;
    throw new ProtocolError("a member's track is malformed");
  }
}
