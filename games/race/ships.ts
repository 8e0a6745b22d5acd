// Whole samples as bytes, where they travel or are stored outside a segment.
import { FIELDS, type Ship } from './physics/ship.js';
import type { Bytes } from '../../protocol/crypto.js';
import { writePlanes } from './samples.js';

export const SAMPLE_BYTES = 4 * FIELDS.length;

export function writeShips(ships: readonly Ship[]): Bytes {
  return writePlanes(ships);
}

/** `bytes` must hold a whole number of samples. */
export function readShips(bytes: Bytes): Ship[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const length = bytes.length / SAMPLE_BYTES;
  return Array.from({ length }, (_, i) => {
    const ship = {} as Ship;
    FIELDS.forEach((field, plane) => (ship[field] = view.getInt32(4 * (plane * length + i), true)));
    return ship;
  });
}
