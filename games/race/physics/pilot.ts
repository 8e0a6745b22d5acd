import { pullOn, type Around } from './around.js';
import { dodging } from './dodge.js';
import { FINE_BITS, FULL_DRAG, RADIAN } from './fixed.js';
import { gravityOf, type Limits } from './limits.js';
import { FULL_THROTTLE, packControls, toBody, type Ship } from './ship.js';
import { add, length, type Vector } from './vector.js';

/** How soon the pilot means to be at the velocity that it wants. */
const RESPONSE_S = 0.5;
/** The share of its thrusters that the pilot counts on for braking. The rest covers its lag. */
const BRAKING = 0.35;
const TURN_BRAKING = 0.6;

// Vectors are spelled out below, since every simulated ship steers on every tick.

/** The controls that fly `ship` towards `target`. */
export function steer(ship: Ship, target: Vector, limits: Limits, around?: Around): number {
  const gravity = gravityOn(ship, limits, around);
  const x = (target[0] - ship.px) * (1 << FINE_BITS);
  const y = (target[1] - ship.py) * (1 << FINE_BITS);
  const z = (target[2] - ship.pz) * (1 << FINE_BITS);
  const distance = Math.sqrt(x * x + y * y + z * z);
  const spare = Math.max(limits.engine - length(gravity), limits.engine / 10);
  const speed = Math.sqrt(2 * BRAKING * spare * distance);
  const unit = distance === 0 ? 0 : 1 / distance;
  const straight: Vector = [x * unit * speed, y * unit * speed, z * unit * speed];
  const wanted = around ? dodging(straight, ship, around, limits.tickRate) : straight;
  return burn(ship, thrustFor(ship, wanted, gravity, limits), limits);
}

/** The controls that bring `ship` to `velocity` and keep it there, whatever is in the way. */
export function cruise(ship: Ship, velocity: Vector, limits: Limits, around?: Around): number {
  return burn(ship, thrustFor(ship, velocity, gravityOn(ship, limits, around), limits), limits);
}

/** Points the nose where the thrust is needed, as fast as can still be stopped in time, and burns. */
function burn(ship: Ship, thrust: Vector, { engine, bow, topSpin }: Limits): number {
  const push = toBody(ship, thrust);
  const size = length(push);
  const unit = size === 0 ? 0 : 1 / size;
  const ahead = size === 0 ? 1 : push[0] * unit;
  const left = push[1] * unit;
  const up = push[2] * unit;
  // The chord stands in for the angle, which would need trigonometry.
  const angle = Math.sqrt((ahead - 1) * (ahead - 1) + left * left + up * up) * RADIAN;
  const spin = Math.min(topSpin, Math.sqrt(2 * TURN_BRAKING * bow * angle), angle / 3);
  const aside = Math.sqrt(up * up + left * left);
  const pitch = aside === 0 ? spin : -up * (1 / aside) * spin;
  const yaw = aside === 0 ? 0 : left * (1 / aside) * spin;
  const pitching = bowThrottle(pitch - ship.pitchSpin, bow);
  const yawing = bowThrottle(yaw - ship.yawSpin, bow);
  const aligned = Math.max(0, ahead);
  return packControls({
    main: Math.round(FULL_THROTTLE * Math.min(1, size / engine) * aligned * aligned) | 0,
    up: Math.max(0, -pitching | 0),
    down: Math.max(0, pitching),
    left: Math.max(0, yawing),
    right: Math.max(0, -yawing | 0),
  });
}

function bowThrottle(change: number, bow: number): number {
  const throttle = Math.round((FULL_THROTTLE * change) / bow);
  return Math.max(-FULL_THROTTLE, Math.min(FULL_THROTTLE, throttle)) | 0;
}

function gravityOn(ship: Ship, limits: Limits, around?: Around): Vector {
  const pull = around && pullOn(ship, around);
  return pull ? add(gravityOf(limits), [pull.vx, pull.vy, pull.vz]) : gravityOf(limits);
}

function thrustFor(ship: Ship, wanted: Vector, gravity: Vector, limits: Limits): Vector {
  const { vx, vy, vz } = ship;
  const response = 1 / (RESPONSE_S * limits.tickRate);
  const x = (wanted[0] - vx) * response;
  const y = (wanted[1] - vy) * response;
  const z = (wanted[2] - vz) * response;
  const size = Math.sqrt(x * x + y * y + z * z);
  const unit = size === 0 ? 0 : 1 / size;
  // Holding the ship up comes first, so the correction gets no more than one engine's worth.
  const possible = Math.min(size, limits.engine);
  const drag = limits.drag / FULL_DRAG;
  return [
    x * unit * possible - gravity[0] + vx * drag,
    y * unit * possible - gravity[1] + vy * drag,
    z * unit * possible - gravity[2] + vz * drag,
  ];
}
