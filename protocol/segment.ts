import { equals } from 'uint8arrays/equals';
import type { Batch } from '../games/race/kernels/kernel.js';
import { batchFrom } from '../games/race/kernels/source.js';
import { PUSH_FIELDS, samePush } from '../games/race/physics/body.js';
import { declaredAt } from '../games/race/physics/scene.js';
import { FIELDS, type Ship } from '../games/race/physics/ship.js';
import { NO_BYTES, type Bytes } from './crypto.js';
import { tryDecode } from './codec.js';
import type { Envelope } from './envelope.js';
import * as wire from './generated/wire.js';
import type { Match } from './match.js';
import { POSITION, WireSamples, writePlanes } from '../games/race/samples.js';
import { decodeScene, poseIn, writePushes } from '../games/race/segment-scene.js';

/** One mover's samples for one epoch, with their lead-in. */
export class Segment {
  /** The very `segmentHash` of an envelope that it is known to go on from. */
  joinedTo: Bytes | undefined;
  private decoded: Batch | undefined;

  constructor(
    readonly envelope: Envelope,
    /** The hash of the segment before it. */
    readonly previous: Bytes,
    /** As they were signed. Backends decode them from here. */
    readonly samples: WireSamples,
    /** The headers of the ships that it says it touched. */
    readonly cited: readonly Envelope[],
    /** The tick of the samples' index 0. */
    readonly baseTick: number,
  ) {}

  /** The samples, decoded when first asked for. */
  get batch(): Batch {
    return (this.decoded ??= batchFrom(this.samples));
  }
}

/** `samples` starts with the lead-in, which is `lead` long. */
export function encodeSegment(
  previous: Bytes,
  samples: readonly Ship[],
  lead: number,
  cited: readonly Envelope[] = [],
): Bytes {
  return wire.Segment.encode({
    previous,
    leadIn: writePlanes(samples.slice(0, lead - 1), false),
    samples: writePlanes(samples.slice(lead - 1)),
    pushes: writePushes(samples),
    citations: cited.map(({ header }) => header),
  });
}

/** For the header of a segment that is about to be signed: how it ends. Empty if it holds no sample. */
export function writePose(segment: Bytes): Bytes {
  const planes = tryDecode(wire.Segment, segment)?.samples ?? NO_BYTES;
  const size = planes.length / FIELDS.length;
  const pose = new Uint8Array(size > 0 ? 4 * PUSH_FIELDS.length : 0);
  return pose.map((_, i) => planes[((i >> 2) + 1) * size - 4 + (i & 3)]);
}

/** The sample at index `i`, with its push. */
export function shipIn({ samples }: Segment, i: number): Ship {
  const [ship, { scene }] = [samples.ship(i), samples.limits];
  if (scene) ship.push = declaredAt(scene, i);
  return ship;
}

/** Undefined unless the envelope holds exactly the samples that its author owes, and any pose is the last of them. */
export function decodeSegment(
  match: Match,
  envelope: Envelope,
  bytes: Bytes,
  readHeader: (header: wire.Signed) => Envelope | undefined,
): Segment | undefined {
  const { author, epoch } = envelope;
  const due = match.samplesDue(author, epoch);
  const lead = match.leadLength(epoch);
  const message = tryDecode(wire.Segment, bytes);
  if (due === 0 || !message) return undefined;
  if (message.leadIn.length !== 4 * POSITION.length * (lead - 1)) return undefined;
  if (message.samples.length !== 4 * FIELDS.length * (due + 1)) return undefined;

  const { limits } = match.members[author];
  let samples = new WireSamples(limits, lead, lead + due, message);
  if (match.posed) {
    const { pose } = envelope;
    if (!pose || !samePush(pose, poseIn(samples, samples.length - 1))) return undefined;
  }
  let cited: Envelope[] = [];
  if (match.surroundings) {
    cited = message.citations.flatMap((header) => readHeader(header) ?? []);
    if (cited.length < message.citations.length) return undefined;
    const scene = decodeScene(match, envelope, samples, message.pushes, cited);
    if (!scene) return undefined;
    samples = new WireSamples({ ...limits, scene }, lead, lead + due, message);
  }
  const baseTick = match.schedule.firstTick(epoch) - lead;
  return new Segment(envelope, message.previous, samples, cited, baseTick);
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
