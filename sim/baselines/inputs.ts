// A client's controls, packed as tightly as a peer's are in its segments.
import { BitReader, BitWriter } from '../../games/race/bits.js';
import { readControls, writeControls } from '../../games/race/segment.js';
import type { PackedInputs } from './generated/messages.js';

/** One control for each tick from `firstTick` on. */
export interface Inputs {
  firstTick: number;
  controls: number[];
}

export function packInputs({ firstTick, controls }: Inputs): PackedInputs {
  const bits = new BitWriter();
  bits.list([controls.length]);
  writeControls(bits, 0, controls);
  return { firstTick, controls: bits.finish() };
}

/** Undefined if they are malformed. */
export function unpackInputs({ firstTick, controls: bytes }: PackedInputs): Inputs | undefined {
  const bits = new BitReader(bytes);
  const [count] = bits.list(1);
  // Every control takes at least a bit, which bounds what a false count can allocate.
  if (count < 0 || count > 8 * bytes.length) return undefined;
  const controls = [...readControls(bits, 0, count)];
  return bits.complete ? { firstTick, controls } : undefined;
}
