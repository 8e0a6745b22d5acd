// Writes frames and states for the API, converting the physics' integers to metres.
import { isRace, type AnyMatch } from '../../games/open.js';
import { FINE_METRE, METRE, UNIT } from '../../games/race/physics/fixed.js';
import { passageAt } from '../../games/race/physics/scene.js';
import {
  DOWN,
  FULL_THROTTLE,
  LEFT,
  MAIN,
  positionOf,
  RIGHT,
  throttle,
  UP,
  velocityOf,
  type Ship,
} from '../../games/race/physics/ship.js';
import type { Sky } from '../../games/race/physics/sky.js';
import { perAxis, type Vector } from '../../games/race/physics/vector.js';
import { SHIP_FLOATS, type MatchInfo, type PeerState, type Point } from '../api.js';

/** One ship at one tick. */
export interface ShipState {
  ship: Ship;
  targets: number;
  flying: boolean;
}

export function inMetres(vector: Vector): Point {
  return [...perAxis((axis) => vector[axis] / METRE)];
}

export function frameFloats({ ships, bodies }: MatchInfo): number {
  return 1 + ships.length * SHIP_FLOATS.length + 3 * bodies.length;
}

/** `pitch` is above 0 where the bow thrusters push the nose up, and `yaw` where they push it left. */
export function putShip(frame: Float32Array, peer: number, state: ShipState): void {
  const { px, py, pz, qw, qx, qy, qz, controls } = state.ship;
  const open = (thruster: number): number =>
    Math.min(1, throttle(controls, thruster) / FULL_THROTTLE);
  // prettier-ignore
  frame.set([
    px / METRE, py / METRE, pz / METRE,
    qw / UNIT, qx / UNIT, qy / UNIT, qz / UNIT,
    open(MAIN), open(UP) - open(DOWN), open(LEFT) - open(RIGHT),
    state.targets, Number(state.flying),
  ], 1 + peer * SHIP_FLOATS.length);
}

export function skyOf(match: AnyMatch): Sky | undefined {
  return isRace(match) ? match.game.surroundings?.sky : undefined;
}

/** Writes everything in a frame but its ships. */
export function putTickAndBodies(
  frame: Float32Array,
  tick: number,
  ships: number,
  sky?: Sky,
): void {
  frame[0] = tick;
  // Where a tick ends is where the next starts.
  sky?.legAt(tick + 1).forEach((body, i) => {
    const at = 1 + ships * SHIP_FLOATS.length + 3 * i;
    frame.set(inMetres(positionOf(passageAt(body, tick + 1))), at);
  });
}

export function motionOf(
  { ship, targets }: ShipState,
  tickRate: number,
): Pick<PeerState, 'position' | 'velocity' | 'orientation' | 'targets_reached'> {
  const velocity = velocityOf(ship);
  return {
    position: inMetres(positionOf(ship)),
    velocity: [...perAxis((axis) => (velocity[axis] * tickRate) / FINE_METRE)],
    orientation: [ship.qw / UNIT, ship.qx / UNIT, ship.qy / UNIT, ship.qz / UNIT],
    targets_reached: targets,
  };
}
