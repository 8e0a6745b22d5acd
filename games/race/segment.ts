// A segment of the race, as bytes: its samples, and among surroundings its pushes.
import { tryDecode } from '../../protocol/codec.js';
import { NO_BYTES, words, type Bytes } from '../../protocol/crypto.js';
import type { Envelope } from '../../protocol/envelope.js';
import * as wire from '../../protocol/generated/wire.js';
import { PUSH_FIELDS, type Push } from './physics/body.js';
import { planesOfPushes } from './physics/scene.js';
import { FIELDS, type Ship } from './physics/ship.js';
import { readWords, writeShips } from './samples.js';

const POSE_BYTES = 4 * PUSH_FIELDS.length;

/** `samples` starts with the lead-in, which is `lead` long. */
export function encodeSegment(
  previous: Bytes,
  samples: readonly Ship[],
  lead: number,
  cited: readonly Envelope[] = [],
): Bytes {
  return wire.Segment.encode({
    previous,
    leadIn: writeShips(samples.slice(0, lead - 1), false),
    samples: writeShips(samples.slice(lead - 1)),
    pushes: writePushes(samples),
    citations: cited.map(({ header }) => header),
  });
}

/** Empty if every push is zero. */
function writePushes(samples: readonly Ship[]): Bytes {
  if (!samples.some(({ push }) => push)) return NO_BYTES;
  const planes = planesOfPushes(samples);
  return planes.some((word) => word !== 0) ? words(...planes) : NO_BYTES;
}

/** The position and velocity of an encoded segment's last sample. Empty if it holds none. */
export function writePose(segment: Bytes): Bytes {
  const planes = tryDecode(wire.Segment, segment)?.samples ?? NO_BYTES;
  const size = planes.length / FIELDS.length;
  const pose = new Uint8Array(size > 0 ? POSE_BYTES : 0);
  return pose.map((_, i) => planes[((i >> 2) + 1) * size - 4 + (i & 3)]);
}

/** With collisions or sectors: the position and velocity with which a header says that its segment ends. */
export function readPose({ pose }: wire.Header): Push | undefined {
  if (pose.length !== POSE_BYTES) return undefined;
  const at = readWords(pose);
  return { px: at[0], py: at[1], pz: at[2], vx: at[3], vy: at[4], vz: at[5] };
}
