import { POSITION_PLANES, type Source } from '../kernels/source.js';
import { samePush } from '../physics/body.js';
import type { Limits } from '../physics/limits.js';
import { declaredAt } from '../physics/scene.js';
import { FIELDS, type Field, type Ship } from '../physics/ship.js';
import type { Bytes } from './crypto.js';

export const POSITION: readonly Field[] = FIELDS.slice(0, POSITION_PLANES);

export function writePlanes(fields: readonly Field[], samples: readonly Ship[]): Bytes {
  const view = new DataView(new ArrayBuffer(4 * fields.length * samples.length));
  let offset = 0;
  for (const field of fields) {
    for (const sample of samples) view.setInt32(4 * offset++, sample[field], true);
  }
  return new Uint8Array(view.buffer);
}

function viewOf(bytes: Bytes): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function readWords(bytes: Bytes): Int32Array {
  const view = viewOf(bytes);
  return Int32Array.from({ length: bytes.length / 4 }, (_, i) => view.getInt32(4 * i, true));
}

/** A segment's samples, read where they lie in the packet. */
export class WireSamples implements Source {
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
