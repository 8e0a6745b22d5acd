import { voteFrom, type RaceMovement } from '../games/race/movement.js';
import { SteppedMovement } from '../games/race/stepped-movement.js';
import type { Judge } from '../protocol/game.js';
import type { Backend } from './backend.js';

/** Judges the race's movements, and sampled ones, by running their kernels on `backend`. */
export function judgeWith(backend: Backend): Judge {
  return async (given) => {
    const movements = given as readonly RaceMovement[];
    if (movements[0] instanceof SteppedMovement) return movements.map((one) => one.judge());
    const batches = movements.map(({ batch }) => batch);
    const findings = await backend.judge(movements[0].kernels, batches);
    return movements.map(({ baseTick }, i) => voteFrom(baseTick, findings[i]));
  };
}
