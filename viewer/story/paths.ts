import { sampleAt, type Batch } from '../../games/race/kernels/kernel.js';
import { aroundOf, pushed } from '../../games/race/physics/around.js';
import { passagesAt } from '../../games/race/physics/scene.js';
import {
  DOWN,
  FULL_THROTTLE,
  LEFT,
  MAIN,
  packControls,
  positionOf,
  RIGHT,
  throttle,
  UP,
  type Ship,
} from '../../games/race/physics/ship.js';
import { stepped } from '../../games/race/physics/step.js';
import type { Point } from '../api.js';
import { inMetres } from './frame.js';

/** The signed path, starting one sample before the first that is judged. */
export function claimedPath(batch: Batch): Point[] {
  return pathOf(samplesOf(batch), batch.lead);
}

/**
 * The path that the rules give. It leaves the claimed path at index `firstBad`, and takes its
 * pushes from the scene, not from what the mover declared.
 */
export function lawfulPath(batch: Batch, firstBad = batch.lead): Point[] | null {
  const { limits, lead, length } = batch;
  // Only a track of positions has no thrusters to turn it, and it declares no controls.
  if (limits.bow === 0) return null;

  const { scene } = limits;
  const claimed = samplesOf(batch);
  const lawful = claimed.slice(0, firstBad);
  for (let i = firstBad; i < length; i++) {
    const from = lawful[i - 1];
    const around =
      scene && aroundOf(from, scene.hull, passagesAt(scene.passages, i), limits.engine);
    lawful.push(stepped(pushed(from, around?.push), heldToFull(claimed[i].controls), limits));
  }
  return pathOf(lawful, lead);
}

function samplesOf({ planes, length }: Batch): Ship[] {
  return Array.from({ length }, (_, i) => sampleAt(planes, i));
}

function pathOf(ships: Ship[], lead: number): Point[] {
  return ships.slice(lead - 1).map((ship) => inMetres(positionOf(ship)));
}

function heldToFull(controls: number): number {
  const [main, up, down, left, right] = [MAIN, UP, DOWN, LEFT, RIGHT].map((thruster) =>
    Math.min(FULL_THROTTLE, throttle(controls, thruster)),
  );
  return packControls({ main, up, down, left, right });
}
