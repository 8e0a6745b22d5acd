import { equals } from 'uint8arrays/equals';
import type { Batch } from '../kernels/kernel.js';
import { batchFrom } from '../kernels/source.js';
import { FIELDS, type Ship } from '../physics/ship.js';
import type { Bytes } from './crypto.js';
import { tryDecode } from './codec.js';
import type { Envelope } from './envelope.js';
import * as wire from './generated/wire.js';
import type { Match } from './match.js';
import { POSITION, WireSamples, writePlanes } from './samples.js';

/** One mover's samples for one epoch, with their lead-in. */
export interface Segment {
  envelope: Envelope;
  /** The hash of the segment before it. */
  previous: Bytes;
  /** As they were signed. Backends decode them from here. */
  samples: WireSamples;
  /** The same, decoded when first asked for. */
  readonly batch: Batch;
  /** The tick of the batch's index 0. */
  baseTick: number;
  /** The very `segmentHash` of an envelope that it is known to go on from. */
  joinedTo: Bytes | undefined;
}

/** `samples` starts with the lead-in, which is `lead` long. */
export function encodeSegment(previous: Bytes, samples: readonly Ship[], lead: number): Bytes {
  return wire.Segment.encode({
    previous,
    leadIn: writePlanes(POSITION, samples.slice(0, lead - 1)),
    samples: writePlanes(FIELDS, samples.slice(lead - 1)),
  });
}

/** Undefined unless the envelope holds exactly the samples that its author owes. */
export function decodeSegment(match: Match, envelope: Envelope, bytes: Bytes): Segment | undefined {
  const { author, epoch } = envelope;
  const due = match.samplesDue(author, epoch);
  const lead = match.leadLength(epoch);
  const message = tryDecode(wire.Segment, bytes);
  if (due === 0 || !message) return undefined;
  if (message.leadIn.length !== 4 * POSITION.length * (lead - 1)) return undefined;
  if (message.samples.length !== 4 * FIELDS.length * (due + 1)) return undefined;

  const samples = new WireSamples(match.members[author].limits, lead, lead + due, message);
  let batch: Batch | undefined;
  return {
    envelope,
    previous: message.previous,
    samples,
    get batch() {
      return (batch ??= batchFrom(samples));
    },
    baseTick: match.schedule.firstTick(epoch) - lead,
    joinedTo: undefined,
  };
}

/** Whether `segment` goes on exactly from `before`, or from the spawn if it is the first. */
export function continues(match: Match, before: Segment | undefined, segment: Segment): boolean {
  const { samples, previous, envelope } = segment;
  if (before) {
    const hash = before.envelope.segmentHash;
    // The virtual network hands every peer the same segments, which then need comparing only once.
    if (segment.joinedTo === hash) return true;
    const joins = equals(previous, hash) && samples.repeatsTailOf(before.samples);
    if (joins) segment.joinedTo = hash;
    return joins;
  }
  const spawn = match.spawn(envelope.author);
  return (
    previous.length === 0 &&
    FIELDS.every((field, plane) => samples.at(plane, samples.lead - 1) === spawn[field])
  );
}
