import type { Judge } from '../../protocol/game.js';
import type { Device } from '../device.js';
import { voteFrom, type RaceMovement } from './movement.js';
import { packSegments, VERDICT_WORDS } from './packed.js';
import { SteppedMovement } from './stepped-movement.js';

/** Judges the race's movements, and sampled ones, on `device`. */
export function judgeRace(device: Device): Judge {
  return async (given) => {
    const movements = given as readonly RaceMovement[];
    const { kernels } = movements[0];
    const batches = kernels.length > 0 ? movements.map(({ batch }) => batch) : undefined;
    const findings = batches && (await device.judge(kernels, batches));
    const stepped = movements.filter((movement) => movement instanceof SteppedMovement);
    if (stepped.length === 0)
      return movements.map(({ baseTick }, i) => voteFrom(baseTick, findings![i]));
    const verdicts = await device.replay(packSegments(stepped.map(({ wire }) => wire)));
    return stepped.map((movement, i) => {
      const at = VERDICT_WORDS * i;
      return movement.voteFrom(verdicts[at], verdicts[at + 1], findings?.[i] ?? []);
    });
  };
}
