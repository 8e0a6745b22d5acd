import { sampleAt } from '../kernels/kernel.js';
import type { Flight } from '../physics/flight.js';
import type { Ship } from '../physics/ship.js';
import { NO_BYTES, type Bytes } from '../protocol/crypto.js';
import type { Match } from '../protocol/match.js';
import { encodeSegment, type Segment } from '../protocol/segment.js';

/**
 * Flies one epoch on from the mover's last signed segment, and encodes it. Empty once the flight is
 * over. All that it needs is in that segment, so a peer that restarts goes on where it stopped.
 */
export function flySegment(
  match: Match,
  mover: number,
  epoch: number,
  flight: Flight,
  before?: Segment,
): Bytes {
  const due = match.samplesDue(mover, epoch);
  if (due === 0) return NO_BYTES;
  const lead = match.leadLength(epoch);
  const samples: Ship[] = before
    ? Array.from({ length: lead }, (_, i) =>
        sampleAt(before.batch.planes, before.batch.length - lead + i),
      )
    : [match.spawn(mover)];
  const firstTick = match.schedule.firstTick(epoch);
  for (let i = 0; i < due; i++) samples.push(flight.advance(samples[lead + i - 1], firstTick + i));
  return encodeSegment(before?.envelope.segmentHash ?? NO_BYTES, samples, lead);
}
