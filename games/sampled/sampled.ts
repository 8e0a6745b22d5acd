// Movement that no pilot of ours flies, as the protocol's Game: recorded tracks, and a user's own
// game under `attach`. It travels as the race's samples, and is judged by the same kernels.
import type { GameTerms } from '../../protocol/game.js';
import { ProtocolError } from '../../protocol/limits.js';
import { shipAt, type Ship } from '../race/physics/ship.js';
import { ZERO } from '../race/physics/vector.js';
import { Race, type RaceOptions } from '../race/race.js';
import { readShips, SAMPLE_BYTES } from '../race/samples.js';

/** A member's track says where it starts, and how long it lasts. */
export class SampledGame extends Race {
  /** Throws a ProtocolError. */
  constructor(terms: GameTerms, options?: RaceOptions) {
    super(terms, options);
    if (terms.members.some(({ track }) => track?.start && track.start.length !== SAMPLE_BYTES))
      throw new ProtocolError("a member's first sample is malformed");
  }

  override lastTick(mover: number): number {
    return Math.min(super.lastTick(mover), this.terms.members[mover].track?.ticks ?? Infinity);
  }

  override spawn(mover: number): Ship {
    const { track } = this.terms.members[mover];
    if (!track) return super.spawn(mover);
    if (track.start) return readShips(track.start)[0];
    return { ...shipAt(ZERO), vx: track.vx, vy: track.vy, vz: track.vz };
  }
}
