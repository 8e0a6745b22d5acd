// What a segment has to say in a match with surroundings: its pushes, and the ships that gave them.
import { PUSH_FIELDS, type Push } from './physics/body.js';
import { planesOfPushes, type Scene } from './physics/scene.js';
import type { Ship } from './physics/ship.js';
import { NO_BYTES, words, type Bytes } from '../../protocol/crypto.js';
import type { Envelope } from '../../protocol/envelope.js';
import type { Match } from '../../protocol/match.js';
import { readWords, type WireSamples } from './samples.js';

/** Empty where there was none at all. */
export function writePushes(samples: readonly Ship[]): Bytes {
  if (!samples.some(({ push }) => push)) return NO_BYTES;
  const planes = planesOfPushes(samples);
  return planes.some((word) => word !== 0) ? words(...planes) : NO_BYTES;
}

/** The position and velocity of sample `i`. */
export function poseIn(samples: WireSamples, i: number): Push {
  const [px, py, pz, vx, vy, vz] = PUSH_FIELDS.map((_, plane) => samples.at(plane, i));
  return { px, py, pz, vx, vy, vz };
}

/** Undefined unless each citation is of another ship, signed and of the right epoch. */
export function decodeScene(
  match: Match,
  { author, epoch }: Envelope,
  samples: WireSamples,
  written: Bytes,
  cited: readonly Envelope[],
): Scene | undefined {
  const surroundings = match.surroundings!;
  const { lead, length } = samples;
  const size = PUSH_FIELDS.length * length;
  if (written.length !== 0 && written.length !== 4 * size) return undefined;
  const sound = cited.every(
    (other, i) =>
      surroundings.collisions &&
      other.author !== author &&
      other.author > (cited[i - 1]?.author ?? -1) &&
      other.epoch === epoch - surroundings.lag &&
      other.pose !== undefined &&
      other.authentic,
  );
  if (!sound) return undefined;

  const firstTick = match.schedule.firstTick(epoch);
  const states = Array.from({ length: length - lead }, (_, i) => poseIn(samples, lead - 1 + i));
  const passages = [
    ...surroundings.skyAlong(author, states, firstTick),
    ...cited.map((other) => surroundings.phantom(other, author)),
  ];
  const baseTick = firstTick - lead;
  return {
    hull: surroundings.hulls[author],
    pushes: written.length > 0 ? readWords(written) : new Int32Array(size),
    passages: passages.map((one) => ({
      ...one,
      first: one.first - baseTick,
      last: one.last - baseTick,
    })),
  };
}
