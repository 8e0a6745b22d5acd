import { judgeModule, ModuleMovement } from '../games/module/movement.js';
import { voteFrom, type RaceMovement } from '../games/race/movement.js';
import { SteppedMovement } from '../games/race/stepped-movement.js';
import type { Judge } from '../protocol/game.js';
import type { Backend } from './backend.js';

/** Judges the race's movements, and sampled ones, on `backend`. A module's are judged by its own code. */
export function judgeWith(backend: Backend): Judge {
  return async (given) => {
    if (given[0] instanceof ModuleMovement) return judgeModule(given);
    const movements = given as readonly RaceMovement[];
    const { kernels } = movements[0];
    const batches = kernels.length > 0 ? movements.map(({ batch }) => batch) : undefined;
    const findings = batches && (await backend.judge(kernels, batches));
    const stepped = movements.filter((movement) => movement instanceof SteppedMovement);
    if (stepped.length === 0)
      return movements.map(({ baseTick }, i) => voteFrom(baseTick, findings![i]));
    const replayed = await backend.replay(stepped.map(({ inputs }) => inputs));
    return stepped.map((movement, i) => movement.voteFrom(replayed[i], findings?.[i] ?? []));
  };
}
