import { pullOn, type Around } from './around.js';
import { dodging } from './dodge.js';
import { clamp, FINE_BITS, FULL_DRAG, RADIAN } from './fixed.js';
import { gravityOf, type Limits } from './limits.js';
import { FULL_THROTTLE, packControls, positionOf, toBody, velocityOf, type Ship } from './ship.js';
import { add, direction, length, scale, subtract, type Vector } from './vector.js';

/** How soon the pilot means to be at the velocity that it wants. */
const RESPONSE_S = 0.5;
/** The share of its thrusters that the pilot counts on for braking. The rest covers its lag. */
const BRAKING = 0.35;
const TURN_BRAKING = 0.6;

/** The controls that fly `ship` towards `target`. */
export function steer(ship: Ship, target: Vector, limits: Limits, around?: Around): number {
  const gravity = gravityOn(ship, limits, around);
  const ahead = scale(subtract(target, positionOf(ship)), 1 << FINE_BITS);
  const spare = Math.max(limits.engine - length(gravity), limits.engine / 10);
  const straight = scale(direction(ahead), Math.sqrt(2 * BRAKING * spare * length(ahead)));
  const wanted = around ? dodging(straight, ship, around, limits.tickRate) : straight;
  return burn(ship, thrustFor(ship, wanted, gravity, limits), limits);
}

/** The controls that bring `ship` to `velocity` and keep it there, whatever is in the way. */
export function cruise(ship: Ship, velocity: Vector, limits: Limits, around?: Around): number {
  return burn(ship, thrustFor(ship, velocity, gravityOn(ship, limits, around), limits), limits);
}

/** Points the nose where the thrust is needed, and burns. */
function burn(ship: Ship, thrust: Vector, limits: Limits): number {
  const push = toBody(ship, thrust);
  const [pitch, yaw] = wantedSpin(push, limits);
  const bowThrottle = (change: number): number =>
    clamp(Math.round((FULL_THROTTLE * change) / limits.bow), FULL_THROTTLE);
  const down = bowThrottle(pitch - ship.pitchSpin);
  const left = bowThrottle(yaw - ship.yawSpin);
  const aligned = Math.max(0, direction(push)[0]);
  return packControls({
    main: Math.round(FULL_THROTTLE * Math.min(1, length(push) / limits.engine) * aligned * aligned),
    up: Math.max(0, -down),
    down: Math.max(0, down),
    left: Math.max(0, left),
    right: Math.max(0, -left),
  });
}

function gravityOn(ship: Ship, limits: Limits, around?: Around): Vector {
  const pull = around && pullOn(ship, around);
  return pull ? add(gravityOf(limits), [pull.vx, pull.vy, pull.vz]) : gravityOf(limits);
}

function thrustFor(ship: Ship, wanted: Vector, gravity: Vector, limits: Limits): Vector {
  const velocity = velocityOf(ship);
  const correction = scale(subtract(wanted, velocity), 1 / (RESPONSE_S * limits.tickRate));
  // Holding the ship up comes first, so the correction gets no more than one engine's worth.
  const possible = scale(direction(correction), Math.min(length(correction), limits.engine));
  return add(subtract(possible, gravity), scale(velocity, limits.drag / FULL_DRAG));
}

/** The spin that swings the nose to `push` as fast as can still be stopped in time. */
function wantedSpin(push: Vector, limits: Limits): [pitch: number, yaw: number] {
  const [ahead, left, up] = direction(push);
  // The chord stands in for the angle, which would need trigonometry.
  const angle = length([ahead - 1, left, up]) * RADIAN;
  const spin = Math.min(
    limits.topSpin,
    Math.sqrt(2 * TURN_BRAKING * limits.bow * angle),
    angle / 3,
  );
  const [pitch, yaw] = direction([-up, left, 0]);
  return [pitch * spin, yaw * spin];
}
