// games/race/kernels/pushed.ts. `scene` is the index just past a kernel's own settings, which holds
// the length of the scene's planes.
import { add } from './fixed';
import { samplesAt, setting, settingsFrom } from './piece';
import { field } from './ship';

export function hasScene(scene: i32): bool {
  return setting(scene) != 0;
}

/** Where sample `i` of one of the scene's planes is, among the kernel's words. */
export function inPlane(scene: i32, plane: i32, i: i32): i32 {
  return scene + 1 + plane * setting(scene) + i;
}

/** A component of the position or velocity from which ticks i to i + 3 are flown. */
export function flownFrom(i: i32, plane: i32, scene: i32, pushed: bool): v128 {
  const last = field(samplesAt(i - 1), plane);
  return pushed ? add(last, settingsFrom(inPlane(scene, plane, i))) : last;
}
