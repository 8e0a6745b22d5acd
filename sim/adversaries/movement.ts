// The physics of the movement cheats. Each gives the ship that the cheater signs for one tick.
import { bodyOf, pushed, type Around } from '../../games/race/physics/around.js';
import { applyPush, noPush, PUSH_FIELDS, SPEED_CAP } from '../../games/race/physics/body.js';
import { clamp, FINE_METRE, METRE, UNIT } from '../../games/race/physics/fixed.js';
import { wallsOf, type Limits } from '../../games/race/physics/limits.js';
import { steer } from '../../games/race/physics/pilot.js';
import { capSpeed, pushOn } from '../../games/race/physics/push.js';
import {
  FULL_THROTTLE,
  MAIN,
  positionOf,
  throttle,
  toBody,
  velocityOf,
  type Ship,
} from '../../games/race/physics/ship.js';
import { stepped, travel } from '../../games/race/physics/step.js';
import {
  add,
  direction,
  perAxis,
  scale,
  subtract,
  type Vector,
} from '../../games/race/physics/vector.js';

/** One tick, as a cheat sees it. */
interface Moment {
  tick: number;
  /** The sample before, with this tick's push. */
  from: Ship;
  /** The same, without it. */
  before: Ship;
  around?: Around;
  /** Where an honest ship would be now. */
  honest: Ship;
  limits: Limits;
  /** The pilot's target. For a track, which has none, a point straight ahead. */
  target: Vector;
}

export type Edit = (moment: Moment) => Ship;

const OPEN_SPACE = 1 << 30;

export function thrustBoost({ factor, thruster }: { factor: number; thruster: string }): Edit {
  const boost = (which: string): number => ([which, 'both'].includes(thruster) ? factor : 1);
  return flownUnder(({ engine, bow }) => ({
    engine: boosted(engine, boost('main')),
    bow: boosted(bow, boost('bow')),
  }));
}

/** The result is capped so that a step's arithmetic does not overflow. */
function boosted(strength: number, factor: number): number {
  return Math.min(1 << 25, Math.max(1, Math.round(strength * factor)));
}

/** Flies under changed limits. The pilot knows of them, and steers to use them. */
export function flownUnder(bend: (limits: Limits) => Partial<Limits>): Edit {
  return ({ from, limits, target, around }) => {
    const bent = { ...limits, ...bend(limits) };
    return stepped(from, steer(from, target, bent, around), bent);
  };
}

export function throughWall(moment: Moment): Ship {
  const unwalled = flownUnder(() => ({ wallX: OPEN_SPACE, wallY: OPEN_SPACE, wallZ: OPEN_SPACE }));
  return unwalled({ ...moment, target: beyondNearestWall(moment) });
}

/** The course keeps clear of the walls, so a ship has to leave it to fly through one. */
function beyondNearestWall({ from, limits }: Moment): Vector {
  const [position, walls] = [positionOf(from), wallsOf(limits)];
  const gaps = perAxis((axis) => walls[axis] - Math.abs(position[axis]));
  const nearest = gaps.indexOf(Math.min(...gaps));
  return perAxis((axis) =>
    axis === nearest ? (position[axis] < 0 ? -1 : 1) * (walls[axis] + 100 * METRE) : position[axis],
  );
}

export function overThrottled({ from, honest: { controls }, limits }: Moment): Ship {
  const main = throttle(controls, MAIN);
  const illegal = Math.max(FULL_THROTTLE + 1, Math.round(1.5 * main));
  return stepped(from, controls - main + illegal, limits);
}

export function fastClock(factor: number): Edit {
  let banked = 0;
  return ({ honest, limits, target }) => {
    let ship = honest;
    for (banked += factor - 1; banked >= 1; banked--)
      ship = stepped(ship, steer(ship, target, limits), limits);
    return ship;
  };
}

export function shifted({ honest, limits, target }: Moment, metres: number): Ship {
  const [position, walls] = [positionOf(honest), wallsOf(limits)];
  const jump = scale(direction(subtract(target, position)), metres * METRE);
  const [px, py, pz] = perAxis((axis) =>
    clamp(position[axis] + Math.round(jump[axis]), walls[axis]),
  );
  return { ...honest, px, py, pz };
}

export function onTarget({ honest, target: [px, py, pz] }: Moment): Ship {
  return { ...honest, px, py, pz };
}

export function sped({ honest, limits }: Moment, factor: number): Ship {
  const [position, before, walls] = [positionOf(honest), velocityOf(honest), wallsOf(limits)];
  const velocity = perAxis((axis) => clamp(Math.round(before[axis] * factor), limits.topSpeed));
  const [px, py, pz] = perAxis((axis) =>
    travel(position[axis], velocity[axis] - before[axis], walls[axis]),
  );
  return { ...honest, px, py, pz, vx: velocity[0], vy: velocity[1], vz: velocity[2] };
}

/** Wells still pull a ghost, but it collides with nothing, so its pilot dodges nothing. */
export function ghostly({ before, around, limits, target }: Moment): Ship {
  const { hull, neighbours } = around!;
  const { push } = pushOn(bodyOf(before, hull), neighbours, hull.restitution, { solid: false });
  const from = pushed(before, push);
  const wells = { ...around!, neighbours: neighbours.filter(({ pull }) => pull !== 0) };
  return { ...stepped(from, steer(from, target, limits, wells), limits), push };
}

/** A kick towards the target; or with a `factor`, that many times what a real contact gives. */
export function fakeBounce(
  { before, around, honest, limits, target }: Moment,
  { speed, factor }: { speed: number; factor?: number },
): Ship {
  const push = { ...(around?.push ?? noPush()) };
  if (factor === undefined) {
    const size = Math.min(SPEED_CAP, (speed / limits.tickRate) * FINE_METRE);
    const kick = scale(direction(subtract(target, positionOf(before))), size);
    const [vx, vy, vz] = kick.map(Math.round);
    applyPush(push, { ...noPush(), vx, vy, vz });
  } else
    for (const field of PUSH_FIELDS)
      push[field] = clamp(Math.round(factor * push[field]), SPEED_CAP) | 0;
  if (around) capSpeed(push, bodyOf(before, around.hull));
  const ship = stepped(pushed(before, push), honest.controls, limits);
  // With nothing to bounce off, a segment has no place for the claim.
  return around ? { ...ship, push } : ship;
}

/** Turns the nose to the bisector of itself and the target. */
export function snapped({ honest, target }: Moment): Ship {
  const nose: Vector = [1, 0, 0];
  const bisector = direction(
    add(nose, direction(toBody(honest, subtract(target, positionOf(honest))))),
  );
  // The rotation from the nose to a unit vector b is the quaternion (1 + b.x, 0, −b.z, b.y), normalised.
  const [c, pitch, yaw] = direction([1 + bisector[0], -bisector[2], bisector[1]]);
  const { qw, qx, qy, qz } = honest;
  const part = (value: number): number => clamp(Math.round(value), UNIT) | 0;
  return {
    ...honest,
    qw: part(qw * c - qy * pitch - qz * yaw),
    qx: part(qx * c + qy * yaw - qz * pitch),
    qy: part(qy * c + qw * pitch - qx * yaw),
    qz: part(qz * c + qw * yaw + qx * pitch),
  };
}
