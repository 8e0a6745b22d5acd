import type { Flight } from '../../games/race/physics/flight.js';
import type { Limits } from '../../games/race/physics/limits.js';
import type { Track } from '../../games/race/generated/race.js';

/** A recorded track, ready for a peer to fly. */
export interface Route {
  /** For messages. */
  name: string;
  limits: Limits;
  /** For the charter. */
  track: Track;
  /** Whether it breaks the rules at a tick, as the harness knows without any kernel. */
  cheatsAt(tick: number): boolean;
  /** Set where it is known to cheat after the match is over. */
  cheatsLater?: boolean;
  /** Set where it is known to cheat, but not when. */
  cheatsUnseen?: boolean;
  /** Calls `replayed` for each tick that it flies as it was recorded. */
  fly(replayed: (tick: number) => void): Flight;
}

export interface Remarks {
  assumptions: string[];
  warnings: string[];
}
