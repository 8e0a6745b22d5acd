import { equals } from 'uint8arrays/equals';
import { allocatePlanes, sampleAt, type Batch } from '../kernels/kernel.js';
import { FIELDS, sameShip, type Field, type Ship } from '../physics/ship.js';
import type { Bytes } from './crypto.js';
import { tryDecode } from './codec.js';
import type { Envelope } from './envelope.js';
import * as wire from './generated/wire.js';
import type { Match } from './match.js';

const POSITION: readonly Field[] = ['px', 'py', 'pz'];

/** One mover's samples for one epoch, with their lead-in. */
export interface Segment {
  envelope: Envelope;
  /** The hash of the segment before it. */
  previous: Bytes;
  batch: Batch;
  /** The tick of the batch's index 0. */
  baseTick: number;
}

/** `samples` starts with the lead-in, which is `lead` long. */
export function encodeSegment(previous: Bytes, samples: readonly Ship[], lead: number): Bytes {
  return wire.Segment.encode({
    previous,
    leadIn: writePlanes(POSITION, samples.slice(0, lead - 1)),
    samples: writePlanes(FIELDS, samples.slice(lead - 1)),
  });
}

function writePlanes(fields: readonly Field[], samples: readonly Ship[]): Bytes {
  const view = new DataView(new ArrayBuffer(4 * fields.length * samples.length));
  let offset = 0;
  for (const field of fields) {
    for (const sample of samples) view.setInt32(4 * offset++, sample[field], true);
  }
  return new Uint8Array(view.buffer);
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

  const batch = {
    limits: match.members[author].limits,
    lead,
    length: lead + due,
    planes: allocatePlanes(lead + due),
  };
  readPlanes(message.leadIn, POSITION, batch, 0, lead - 1);
  readPlanes(message.samples, FIELDS, batch, lead - 1, batch.length);
  return {
    envelope,
    previous: message.previous,
    batch,
    baseTick: match.schedule.firstTick(epoch) - lead,
  };
}

function readPlanes(
  bytes: Bytes,
  fields: readonly Field[],
  { planes }: Batch,
  from: number,
  to: number,
): void {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let offset = 0;
  for (const field of fields) {
    const plane = planes[field];
    for (let i = from; i < to; i++) plane[i] = view.getInt32(4 * offset++, true);
  }
}

/** Whether `segment` goes on exactly from `before`, or from the spawn if it is the first. */
export function continues(match: Match, before: Segment | undefined, segment: Segment): boolean {
  const { lead, planes } = segment.batch;
  const start = sampleAt(planes, lead - 1);
  if (!before)
    return segment.previous.length === 0 && sameShip(start, match.spawn(segment.envelope.author));

  const tail = before.batch.length - lead;
  if (!equals(segment.previous, before.envelope.segmentHash)) return false;
  for (const field of POSITION) {
    const [repeated, signed] = [planes[field], before.batch.planes[field]];
    for (let i = 0; i < lead; i++) if (repeated[i] !== signed[tail + i]) return false;
  }
  return sameShip(start, sampleAt(before.batch.planes, before.batch.length - 1));
}
