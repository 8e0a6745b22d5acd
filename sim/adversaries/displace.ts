import type { Bytes } from '../../protocol/crypto.js';
import { UNITS_PER_METRE, type Claim } from '../../protocol/game.js';

/** A copy that is moved along x. Every game's pose starts with x, and so does a ship's state. */
export function alongX(bytes: Bytes, metres: number): Bytes {
  const moved = new Uint8Array(bytes);
  const view = new DataView(moved.buffer);
  view.setInt32(0, view.getInt32(0, true) + Math.round(metres * UNITS_PER_METRE), true);
  return moved;
}

export function displacedClaim({ pose, score, scoreTick }: Claim, metres: number): Claim {
  return { pose: alongX(pose, metres), score, scoreTick };
}
