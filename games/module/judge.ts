import type { Judge, Judgement } from '../../protocol/game.js';
import type { Device } from '../device.js';
import type { CheckedEngine } from './checked-engine.js';
import type { ModuleMovement } from './movement.js';
import { checkpointGap } from './replay.js';

/**
 * A shader may only pass a segment. Whatever it does not pass is judged by the game's own `step`, on
 * this thread, so it accuses nobody. This waits for a game that is being loaded again.
 */
export function judgeModule(engine: CheckedEngine, device: Device): Judge {
  const shader = device.run && engine.shader;
  return async (given) => {
    const movements = given as readonly ModuleMovement[];
    const scripts = shader && movements.map(({ script }) => script);
    const shadedAt =
      scripts && (await shader.play(device, scripts, checkpointGap(engine.tickRate)));
    const judgements: Judgement[] = [];
    for (const [i, movement] of movements.entries()) {
      const shaded = engine.reloading ? undefined : shadedAt?.(i);
      const passed = shaded && movement.passedBy(shaded);
      while (engine.reloading) await engine.reloading;
      judgements.push(passed ?? movement.judge());
    }
    return judgements;
  };
}
