// A recording as CSV, in SI units, with enough decimals to tell any two values of a field apart.
import { FINE_METRE, METRE, RADIAN, UNIT } from '../physics/fixed.js';
import { DOWN, FULL_THROTTLE, LEFT, MAIN, RIGHT, throttle, UP } from '../physics/ship.js';
import type { Recording } from '../trace/recording/reader.js';
import { asCsv } from './sheet.js';

const THRUSTERS = [MAIN, UP, DOWN, LEFT, RIGHT];

export const FLIGHT_HEADING =
  'id,t [s],x [m],y [m],z [m],vx [m/s],vy [m/s],vz [m/s],qw,qx,qy,qz,pitch_spin [rad/s],yaw_spin [rad/s],' +
  'throttle_main,throttle_up,throttle_down,throttle_left,throttle_right\n';

/** Its rows, a block at a time. */
export function* flightRows(recording: Recording): Generator<string, void> {
  const { id, limits } = recording.footer;
  const { tickRate } = limits;
  const name = asCsv({ columns: [id], rows: [] }).slice(0, -1);
  for (const { first, batch } of recording.blocks()) {
    const { px, py, pz, vx, vy, vz, qw, qx, qy, qz, pitchSpin, yawSpin, controls } = batch.planes;
    let text = '';
    for (let i = 0; i < batch.length; i++) {
      text += `${name},${Number(((first + i) / tickRate).toFixed(9))}`;
      for (const plane of [px, py, pz]) text += `,${(plane[i] / METRE).toFixed(6)}`;
      for (const plane of [vx, vy, vz])
        text += `,${((plane[i] * tickRate) / FINE_METRE).toFixed(7)}`;
      for (const plane of [qw, qx, qy, qz]) text += `,${(plane[i] / UNIT).toFixed(5)}`;
      for (const plane of [pitchSpin, yawSpin])
        text += `,${((plane[i] * tickRate) / RADIAN).toFixed(7)}`;
      for (const thruster of THRUSTERS)
        text += `,${throttle(controls[i], thruster) / FULL_THROTTLE}`;
      text += '\n';
    }
    yield text;
  }
}
