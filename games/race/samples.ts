import type { Bytes } from '../../protocol/crypto.js';
import { POSITION_PLANES, type EncodedBatch } from './kernels/encoded-batch.js';
import { PUSH_FIELDS, samePush, type Push } from './physics/body.js';
import type { Limits } from './physics/limits.js';
import { declaredAt } from './physics/scene.js';
import { FIELDS, type Field, type Ship } from './physics/ship.js';

export const POSITION: readonly Field[] = FIELDS.slice(0, POSITION_PLANES);
export const SAMPLE_BYTES = 4 * FIELDS.length;

/** Every field of each sample, or only its position. Spelled out, as a loop over names is several times slower. */
export function writeShips(samples: readonly Ship[], whole = true): Bytes {
  const plane = 4 * samples.length;
  const bytes = new Uint8Array(plane * (whole ? FIELDS : POSITION).length);
  const view = viewOf(bytes);
  samples.forEach((ship, i) => {
    const put = (field: number, value: number): void =>
      view.setInt32(field * plane + 4 * i, value, true);
    put(0, ship.px);
    put(1, ship.py);
    put(2, ship.pz);
    if (!whole) return;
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

/** A segment's samples, read where they lie in the packet. */
export class WireSamples implements EncodedBatch {
  /** The positions before `start`. */
  private readonly leadIn: DataView;
  /** Every field, from `start` on. */
  private readonly whole: DataView;
  private readonly start: number;

  constructor(
    readonly limits: Limits,
    readonly lead: number,
    readonly length: number,
    { leadIn, samples }: { leadIn: Bytes; samples: Bytes },
  ) {
    this.leadIn = viewOf(leadIn);
    this.whole = viewOf(samples);
    this.start = lead - 1;
  }

  at(plane: number, i: number): number {
    const { start } = this;
    return i < start
      ? this.leadIn.getInt32(4 * (plane * start + i), true)
      : this.whole.getInt32(4 * (plane * (this.length - start) + i - start), true);
  }

  /** Sample `i`. Of the lead-in only positions travel, and the rest is zero. */
  ship(i: number): Ship {
    const at = (plane: number): number =>
      plane < POSITION_PLANES || i >= this.start ? this.at(plane, i) : 0;
    // prettier-ignore
    return {
      px: at(0), py: at(1), pz: at(2),
      vx: at(3), vy: at(4), vz: at(5),
      qw: at(6), qx: at(7), qy: at(8), qz: at(9),
      pitchSpin: at(10), yawSpin: at(11),
      controls: at(12),
    };
  }

  /** The position and velocity of sample `i`. */
  pose(i: number): Push {
    const [px, py, pz, vx, vy, vz] = PUSH_FIELDS.map((_, plane) => this.at(plane, i));
    return { px, py, pz, vx, vy, vz };
  }

  decode(plane: number, from: number, to: number, words: Int32Array, at: number): void {
    const { whole, start } = this;
    let i = from;
    for (; i < Math.min(start, to); i++) words[at++] = this.at(plane, i);
    const origin = plane * (this.length - start) - start;
    for (; i < to; i++) words[at++] = whole.getInt32(4 * (origin + i), true);
  }

  /** Whether its lead-in is how `before` ends. */
  repeatsTailOf(before: WireSamples): boolean {
    const { lead, start } = this;
    const tail = before.length - lead;
    if (tail < 0) return false;
    for (let plane = 0; plane < FIELDS.length; plane++) {
      for (let i = plane < POSITION_PLANES ? 0 : start; i < lead; i++) {
        if (this.at(plane, i) !== before.at(plane, tail + i)) return false;
      }
    }
    const [own, earlier] = [this.limits.scene, before.limits.scene];
    for (let i = 0; own && earlier && i < lead; i++)
      if (!samePush(declaredAt(own, i), declaredAt(earlier, tail + i))) return false;
    return true;
  }
}
