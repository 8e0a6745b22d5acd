import type { Bytes } from '../../protocol/crypto.js';
import { FIELDS, type Field, type Ship } from './physics/ship.js';

export const POSITION: readonly Field[] = ['px', 'py', 'pz'];
export const VELOCITY: readonly Field[] = ['vx', 'vy', 'vz'];
export const SAMPLE_BYTES = 4 * FIELDS.length;

/** A bit for each of these fields, by its place in FIELDS. */
export function maskOf(fields: readonly Field[]): number {
  return fields.reduce((mask, field) => mask | (1 << FIELDS.indexOf(field)), 0);
}

/** A plane for each field. Spelled out, as a loop over names is several times slower. */
export function writeShips(samples: readonly Ship[]): Bytes {
  const plane = 4 * samples.length;
  const bytes = new Uint8Array(plane * FIELDS.length);
  const view = viewOf(bytes);
  samples.forEach((ship, i) => {
    const put = (field: number, value: number): void =>
      view.setInt32(field * plane + 4 * i, value, true);
    put(0, ship.px);
    put(1, ship.py);
    put(2, ship.pz);
    put(3, ship.vx);
    put(4, ship.vy);
    put(5, ship.vz);
    put(6, ship.qw);
    put(7, ship.qx);
    put(8, ship.qy);
    put(9, ship.qz);
    put(10, ship.pitchSpin);
    put(11, ship.yawSpin);
    put(12, ship.controls);
  });
  return bytes;
}

/** `bytes` must hold a whole number of samples. */
export function readShips(bytes: Bytes): Ship[] {
  const words = readWords(bytes);
  const length = words.length / FIELDS.length;
  return Array.from({ length }, (_, i) => {
    const ship = {} as Ship;
    FIELDS.forEach((field, plane) => (ship[field] = words[plane * length + i]));
    return ship;
  });
}

function viewOf(bytes: Bytes): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function readWords(bytes: Bytes): Int32Array {
  const words = new Int32Array(bytes.length / 4);
  for (let i = 0, at = 0; i < words.length; i++, at += 4)
    words[i] = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
  return words;
}
