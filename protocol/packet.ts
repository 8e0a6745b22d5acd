import { tryDecode } from './codec.js';
import type { Bytes } from './crypto.js';
import { Envelope } from './envelope.js';
import * as wire from './generated/wire.js';
import { LIMITS } from './limits.js';
import type { Match } from './match.js';
import { Update } from './update.js';

export interface Proof {
  offence: wire.Offence;
  /** The first is by the accused. */
  exhibits: Envelope[];
  /** For a false update. */
  update?: Update;
}

/** Well formed, but with no signature checked yet. */
export type Packet =
  | { type: 'envelope'; envelope: Envelope }
  | { type: 'proof'; proof: Proof }
  | { type: 'update'; update: Update }
  | { type: 'fetch'; fetch: wire.Fetch }
  | ({ type: 'notice' } & wire.Notice)
  | SectorPacket;

export type SectorPacket =
  | { type: 'votes'; envelope: Envelope }
  | { type: 'testimony'; header: Envelope }
  | { type: 'visit'; header?: Envelope }
  | { type: 'company'; company: wire.Company };

/** Undefined if the bytes are too many, or malformed. */
export function openPacket(match: Match, bytes: Bytes): Packet | undefined {
  return match.cache.decoded(bytes, () => decode(match, bytes));
}

/** For a packet that this node has made itself, with an envelope or its votes. */
export function openOwnEnvelope(match: Match, bytes: Bytes): Envelope {
  const packet = openPacket(match, bytes);
  if (packet?.type === 'envelope' || packet?.type === 'votes') return packet.envelope;
  throw new Error('a peer cannot read its own envelope');
}

function decode(match: Match, bytes: Bytes): Packet | undefined {
  const message = bytes.length <= LIMITS.packetBytes ? tryDecode(wire.Packet, bytes) : undefined;
  if (message?.envelope) {
    const envelope = Envelope.read(match, message.envelope, bytes);
    return envelope && { type: 'envelope', envelope };
  }
  if (message?.proof) {
    const exhibits = message.proof.exhibits.map((exhibit) => Envelope.read(match, exhibit));
    if (exhibits.length === 0 || !exhibits.every((exhibit) => exhibit !== undefined))
      return undefined;
    const update = message.proof.update && Update.read(match, message.proof.update);
    return { type: 'proof', proof: { offence: message.proof.offence, exhibits, update } };
  }
  if (message?.update) {
    const update = Update.read(match, message.update);
    return update && { type: 'update', update };
  }
  if (message?.fetch) return { type: 'fetch', fetch: message.fetch };
  if (message?.notice)
    return onRoster(match, message.notice.convicted)
      ? { type: 'notice', ...message.notice }
      : undefined;
  return message && match.sectors && decodeForSectors(match, message);
}

function decodeForSectors(match: Match, message: wire.Packet): SectorPacket | undefined {
  const { votes, testimony, visit, company } = message;
  if (votes) {
    const envelope = Envelope.read(match, { header: votes.header, refereeing: votes.refereeing });
    return envelope && { type: 'votes', envelope };
  }
  if (company) {
    const sound =
      company.peers.length <= match.sectors!.witnesses && onRoster(match, company.peers);
    return sound ? { type: 'company', company } : undefined;
  }
  if (visit && !visit.header) return { type: 'visit' };
  const header = Envelope.read(match, { header: visit?.header ?? testimony });
  return header && { type: visit ? 'visit' : 'testimony', header };
}

function onRoster(match: Match, peers: readonly number[]): boolean {
  return peers.every((peer) => peer < match.peers);
}
