// In a world with wells or contacts, a mover declares each tick's push. `contact` compares that with
// the push that was due, and the other kernels trust it.
import { applyPush } from '../physics/body.js';
import type { Limits } from '../physics/limits.js';
import { declaredAt, lengthOf } from '../physics/scene.js';
import type { Ship } from '../physics/ship.js';

/** In place: makes sample `i - 1` into the state from which tick `i` is flown. */
export function takePush(ship: Ship, { scene }: Limits, i: number): Ship {
  if (scene) applyPush(ship, declaredAt(scene, i));
  return ship;
}

/** A kernel's settings; then the length of the scene's planes, or 0 if there is none; then `planes`. */
export function withPlanes(
  settings: readonly number[],
  { scene }: Limits,
  planes: ArrayLike<number> = scene?.pushes ?? [],
): Int32Array {
  const words = new Int32Array(settings.length + 1 + planes.length);
  words.set([...settings, scene ? lengthOf(scene) : 0]);
  words.set(planes, settings.length + 1);
  return words;
}
