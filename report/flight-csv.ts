// A recording as CSV, in SI units, with enough decimals to tell any two values of a field apart.
import { noPush } from '../games/race/physics/body.js';
import { FINE_METRE, METRE, RADIAN, UNIT } from '../games/race/physics/fixed.js';
import { declaredAt } from '../games/race/physics/scene.js';
import {
  DOWN,
  FULL_THROTTLE,
  LEFT,
  MAIN,
  RIGHT,
  throttle,
  UP,
} from '../games/race/physics/ship.js';
import type { Recording } from '../logs/recording/reader.js';
import { asCsv } from './sheet.js';

const THRUSTERS = [MAIN, UP, DOWN, LEFT, RIGHT];

const HEADING =
  'id,t [s],x [m],y [m],z [m],vx [m/s],vy [m/s],vz [m/s],qw,qx,qy,qz,pitch_spin [rad/s],yaw_spin [rad/s],' +
  'throttle_main,throttle_up,throttle_down,throttle_left,throttle_right';
const PUSH_HEADING = ',push_x [m],push_y [m],push_z [m],push_vx [m/s],push_vy [m/s],push_vz [m/s]';

export const FLIGHT_CSV_HEAD = new RegExp(`^${HEADING.replace(/[[\]]/g, '\\$&')}`);

export function flightHeading(withPushes: boolean): string {
  return `${HEADING}${withPushes ? PUSH_HEADING : ''}\n`;
}

/** The recording's rows, a block at a time. */
export function* flightRows(recording: Recording, withPushes: boolean): Generator<string, void> {
  const { id, limits } = recording.footer;
  const { tickRate } = limits;
  const name = asCsv({ columns: [id], rows: [] }).slice(0, -1);
  const metres = (length: number): string => `,${(length / METRE).toFixed(6)}`;
  const speed = (fine: number): string => `,${((fine * tickRate) / FINE_METRE).toFixed(7)}`;
  for (const { first, batch } of recording.blocks()) {
    const { px, py, pz, vx, vy, vz, qw, qx, qy, qz, pitchSpin, yawSpin, controls } = batch.planes;
    const { scene } = batch.limits;
    let text = '';
    for (let i = 0; i < batch.length; i++) {
      text += `${name},${Number(((first + i) / tickRate).toFixed(9))}`;
      for (const plane of [px, py, pz]) text += metres(plane[i]);
      for (const plane of [vx, vy, vz]) text += speed(plane[i]);
      for (const plane of [qw, qx, qy, qz]) text += `,${(plane[i] / UNIT).toFixed(5)}`;
      for (const plane of [pitchSpin, yawSpin])
        text += `,${((plane[i] * tickRate) / RADIAN).toFixed(7)}`;
      for (const thruster of THRUSTERS)
        text += `,${throttle(controls[i], thruster) / FULL_THROTTLE}`;
      if (withPushes) {
        const push = scene ? declaredAt(scene, i) : noPush();
        for (const length of [push.px, push.py, push.pz]) text += metres(length);
        for (const fine of [push.vx, push.vy, push.vz]) text += speed(fine);
      }
      text += '\n';
    }
    yield text;
  }
}
