// The two paths of a segment: where its mover went, and where the rules take the same controls.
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
  sameShip,
  throttle,
  UP,
  type Ship,
} from '../../games/race/physics/ship.js';
import { stepped } from '../../games/race/physics/step.js';
import type { SteppedMovement } from '../../games/race/stepped-movement.js';
import type { Point } from '../api.js';
import { inMetres } from './frame.js';

/** Each starts one sample before the first that is judged. */
export interface Paths {
  claimed: Point[];
  /** Null where no controls are declared, or the scene is not known. */
  lawful: Point[] | null;
  /** The first index at which the ship is not in the state that the rules give, if that is known. */
  strays?: number;
}

/** The lawful path leaves the samples at index `from`, and takes its pushes from the scene. */
export function pathsOfSamples(batch: Batch, from = batch.lead): Paths {
  return pathsOf(samplesOf(batch), lawfulFlight(batch, from), batch.lead);
}

/**
 * A stepped segment signs only its controls and a few checkpoints, so a path that strays from the
 * replay is taken from what was `flown`. That must be this very segment: a mover may sign two.
 */
export function pathsOfStepped(movement: SteppedMovement, flown?: Batch): Paths {
  const { batch, start, body } = movement;
  const lawful = lawfulFlight(batch, batch.lead);
  const record = flown && samplesOf(flown);
  if (record && sameShip(record[0], start) && sameShip(record.at(-1)!, body.end))
    return pathsOf(record, lawful?.slice(batch.lead - 1), 1);
  return { claimed: signedPath(movement), lawful: lawful ? pathOf(lawful, batch.lead) : null };
}

/** The replay as far as the checkpoints bear it out, and from there straight lines through them. */
function signedPath(movement: SteppedMovement): Point[] {
  const { samples, body, waypoints, firstTick } = movement;
  const path = pathOf(samples, body.leadIn.length);
  const { firstBadTick } = movement.judge();
  if (firstBadTick === 0) return path;
  waypoints.forEach(({ tick, position }, i) => {
    if (i === 0 || tick < firstBadTick) return;
    const [first, last] = [waypoints[i - 1].tick, tick].map((one) => one - firstTick + 1);
    const [from, to] = [path[first], inMetres(position)];
    for (let at = first + 1; at <= last; at++) {
      const share = (at - first) / (last - first);
      path[at] = from.map((value, axis) => value + share * (to[axis] - value)) as Point;
    }
  });
  return path;
}

function pathsOf(claimed: Ship[], lawful: Ship[] | undefined, lead: number): Paths {
  const strays = lawful?.findIndex((ship, i) => !sameShip(ship, claimed[i])) ?? -1;
  return {
    claimed: pathOf(claimed, lead),
    lawful: lawful ? pathOf(lawful, lead) : null,
    strays: strays < 0 ? undefined : strays - lead + 1,
  };
}

function lawfulFlight(batch: Batch, from: number): Ship[] | undefined {
  const { limits, length } = batch;
  // Only a track of positions has no thrusters to turn it, and it declares no controls.
  if (limits.bow === 0) return undefined;

  const { scene } = limits;
  const claimed = samplesOf(batch);
  const lawful = claimed.slice(0, from);
  for (let i = from; i < length; i++) {
    const ship = lawful[i - 1];
    const around =
      scene && aroundOf(ship, scene.hull, passagesAt(scene.passages, i), limits.engine);
    lawful.push(stepped(pushed(ship, around?.push), heldToFull(claimed[i].controls), limits));
  }
  return lawful;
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
