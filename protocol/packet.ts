import { encodePacket, tryDecode } from './codec.js';
import type { Bytes } from './crypto.js';
import { Envelope, readAdmissions } from './envelope.js';
import * as wire from './generated/wire.js';
import { LIMITS } from './limits.js';
import type { Match } from './match.js';
import { readMotion, type Motion } from './motion.js';
import { Update } from './update.js';

/** The accused signed the first exhibit, or else the first update. */
export interface Proof {
  offence: wire.Offence;
  exhibits: Envelope[];
  updates: Update[];
}

/** Well formed, but with no signature checked yet. */
export type Packet =
  | { type: 'envelope'; envelope: Envelope }
  | { type: 'votes'; envelope: Envelope }
  | { type: 'proof'; proof: Proof }
  | { type: 'update'; update: Update }
  | { type: 'fetch'; fetch: wire.Fetch }
  | ({ type: 'snapshot' } & wire.Snapshot)
  | ({ type: 'notice' } & wire.Notice)
  | ({ type: 'roster' } & wire.Roster)
  | PodiumPacket
  | SectorPacket;

export type PodiumPacket =
  { type: 'leaders'; headers: Envelope[]; all: boolean } | { type: 'page'; envelopes: Envelope[] };

export type SectorPacket =
  | { type: 'testimony'; header: Envelope }
  | { type: 'hole'; hole: wire.Slot }
  | { type: 'visit'; header?: Envelope }
  | { type: 'company'; company: wire.Company }
  | ({ type: 'departure' } & Departure);

/** It has one of these at least. A report names who is `absent`. */
export interface Departure {
  report?: Motion;
  header?: Envelope;
}

/** Undefined if the bytes are too many, or malformed. */
export function openPacket(match: Match, bytes: Bytes): Packet | undefined {
  return match.cache.decoded(match, bytes, decode);
}

/** For a packet that this node has made itself, with an envelope or its votes. */
export function openOwnEnvelope(match: Match, bytes: Bytes): Envelope {
  const packet = openPacket(match, bytes);
  if (packet?.type === 'envelope' || packet?.type === 'votes') return packet.envelope;
  throw new Error('a peer cannot read its own envelope');
}

/** Consecutive envelopes of one mover, as a packet. */
export function encodePage(envelopes: readonly Envelope[]): Bytes {
  return encodePacket({ page: { envelopes: envelopes.map((one) => one.excerpt('segment')) } });
}

function decode(match: Match, bytes: Bytes): Packet | undefined {
  const message = bytes.length <= LIMITS.packetBytes ? tryDecode(wire.Packet, bytes) : undefined;
  if (!message) return undefined;
  const { votes, proof, fetch, notice, leaders, page, snapshot, roster } = message;
  if (message.envelope) {
    const envelope = Envelope.read(match, message.envelope, bytes);
    return envelope && { type: 'envelope', envelope };
  }
  if (votes) {
    const envelope = Envelope.readVotes(match, votes);
    return envelope && { type: 'votes', envelope };
  }
  if (proof) return decodeProof(match, proof);
  if (message.update) {
    const update = Update.read(match, message.update);
    return update && { type: 'update', update };
  }
  if (fetch) return { type: 'fetch', fetch };
  if (snapshot) return { type: 'snapshot', ...snapshot };
  if (roster) return match.open ? { type: 'roster', ...roster } : undefined;
  if (notice) return onRoster(match, notice.convicted) ? { type: 'notice', ...notice } : undefined;
  if (leaders) {
    const headers = readAll(leaders.headers, (header) => Envelope.read(match, { header }));
    return headers && { type: 'leaders', headers, all: leaders.all };
  }
  if (page) {
    const envelopes = readAll(page.envelopes, ({ header, segment }) =>
      Envelope.read(match, { header, segment }),
    );
    // A page is passed on as it came, so it must hold nothing else.
    const mostBytes = envelopes?.reduce((sum, one) => sum + one.mostBytes, 0) ?? 0;
    return envelopes && bytes.length <= mostBytes ? { type: 'page', envelopes } : undefined;
  }
  return match.sectors && decodeForSectors(match, message);
}

function decodeProof(match: Match, proof: wire.Proof): Packet | undefined {
  const { offence, snapshot } = proof;
  const members = readAdmissions(match, proof.admissions);
  if (!members) return undefined;
  // Only here may a header be urgent. Anywhere else it could pass for a second envelope of its epoch.
  const accusesVoter = offence === wire.Offence.FALSE_VOTE || offence === wire.Offence.DOUBLE_VOTE;
  const exhibits = readAll(proof.exhibits, (exhibit, i) => {
    if (accusesVoter && i === 0) return Envelope.readVotes(match, exhibit)?.under(members);
    const envelope = Envelope.read(match, exhibit)?.under(members);
    return snapshot.length > 0 ? envelope?.withSnapshot(snapshot) : envelope;
  });
  const updates = readAll(proof.updates, (update) => Update.read(match, update)?.under(members));
  if (!exhibits || !updates || exhibits.length + updates.length === 0) return undefined;
  return { type: 'proof', proof: { offence, exhibits, updates } };
}

function decodeForSectors(match: Match, message: wire.Packet): SectorPacket | undefined {
  const { testimony, hole, visit, company, departure } = message;
  if (departure) return match.open ? decodeDeparture(match, departure) : undefined;
  if (hole) return onRoster(match, [hole.author]) ? { type: 'hole', hole } : undefined;
  if (company) {
    const sound =
      company.peers.length <= match.sectors!.witnesses && onRoster(match, company.peers);
    return sound ? { type: 'company', company } : undefined;
  }
  if (visit && !visit.header) return { type: 'visit' };
  const header = Envelope.read(match, { header: visit?.header ?? testimony });
  return header && { type: visit ? 'visit' : 'testimony', header };
}

function decodeDeparture(match: Match, given: wire.Departure): SectorPacket | undefined {
  const report = given.report && readMotion(given.report);
  const header = Envelope.read(match, { header: given.header });
  const sound = (!given.report || report?.absent !== undefined) && (!given.header || header);
  return sound && (report ?? header) ? { type: 'departure', report, header } : undefined;
}

/** Undefined if any of them cannot be read. */
function readAll<From, To>(
  items: readonly From[],
  read: (item: From, i: number) => To | undefined,
): To[] | undefined {
  const all = items.map(read);
  return all.every((item) => item !== undefined) ? all : undefined;
}

function onRoster(match: Match, peers: readonly number[]): boolean {
  return peers.every((peer) => peer < match.capacity);
}
