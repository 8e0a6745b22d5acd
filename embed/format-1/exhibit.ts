// The signed parts of a proof of format 1.
import { concat } from 'uint8arrays/concat';
import { equals } from 'uint8arrays/equals';
import { systemCrypto } from '../../net/crypto.js';
import { purposeTag, type Bytes } from '../../protocol/crypto.js';
import { lastTickOf, SAMPLE_BYTES, tryDecode, type Match } from './charter.js';
import * as wire from './generated/messages.js';
import { readMovement, ticksDue, type Movement } from './movement.js';

export type Section = 'segment' | 'refereeing';

/** An envelope, with its header's fields read out. */
export interface Exhibit extends wire.Envelope, wire.Header {
  header: wire.Signed;
}

/** A vote that an envelope commits to or reveals. `bytes` tell it from any other on that mover. */
export interface Entry {
  mover: number;
  bytes: Bytes;
}

export interface Refereeing {
  commitments: Entry[];
  ballots: (Entry & { subject: wire.Header; vote: wire.Vote })[];
}

export function same(a: Uint8Array, b: Uint8Array): boolean {
  return equals(a, b);
}

export function signedBy(
  match: Match,
  author: number,
  purpose: 'header' | 'update',
  { payload, signature }: wire.Signed,
): boolean {
  const message = new Uint8Array(concat([purposeTag(purpose), match.id, payload]));
  return systemCrypto.verify(match.members[author].publicKey, message, signature);
}

/** Undefined unless it names a member and an epoch of the match. Its signature is not checked. */
function readHeader(match: Match, signed?: wire.Signed): wire.Header | undefined {
  const { surroundings, sectors } = match.rules;
  if (!signed || signed.payload.length > ((surroundings ?? sectors) ? 128 : 96)) return undefined;
  const header = tryDecode(wire.Header, signed.payload);
  return header && header.author < match.members.length && header.epoch <= match.lastEpoch
    ? header
    : undefined;
}

export function readExhibit(match: Match, envelope: wire.Envelope): Exhibit | undefined {
  const { header, segment, refereeing } = envelope;
  const fields = readHeader(match, header);
  if (!header || !fields || segment.length + refereeing.length > 200 * 1024) return undefined;
  return { ...fields, header, segment, refereeing };
}

export function holds(exhibit: Exhibit, section: Section): boolean {
  return same(systemCrypto.hash(purposeTag(section), exhibit[section]), exhibit[`${section}Hash`]);
}

/** Undefined if no segment is due, or it is malformed. */
export function movementIn(match: Match, exhibit: Exhibit): Movement | undefined {
  const segment = tryDecode(wire.Segment, exhibit.segment);
  if (!segment || ticksDue(match, exhibit) === 0) return undefined;
  const { collisions, lag = 0 } = match.rules.surroundings ?? {};
  const cited: wire.Header[] = [];
  // Each citation is another player's signed header, of the right epoch, and in the roster's order.
  for (const signed of collisions ? segment.citations : []) {
    const other = readHeader(match, signed);
    if (!other || other.author === exhibit.author || other.epoch !== exhibit.epoch - lag)
      return undefined;
    if (other.author <= (cited.at(-1)?.author ?? -1)) return undefined;
    if (!signedBy(match, other.author, 'header', signed)) return undefined;
    cited.push(other);
  }
  return readMovement(match, exhibit, segment, cited);
}

/** Undefined if it is malformed. */
export function refereeingIn(match: Match, exhibit: Exhibit): Refereeing | undefined {
  const message = tryDecode(wire.Refereeing, exhibit.refereeing);
  if (!message) return undefined;
  const commitments = message.commitments.map(({ mover, hash }) => ({ mover, bytes: hash }));
  if (commitments.some(({ bytes }) => bytes.length !== 32)) return undefined;
  const named = [...commitments.map(({ mover }) => mover), ...message.abstentions];
  if ([...named, ...message.convicted].some((peer) => peer >= match.members.length))
    return undefined;

  const ballots: Refereeing['ballots'] = [];
  for (const bytes of message.reveals) {
    const { subject: signed, vote } = tryDecode(wire.Ballot, bytes) ?? {};
    const subject = readHeader(match, signed);
    if (!vote || subject?.epoch !== exhibit.epoch - match.revealLag) return undefined;
    ballots.push({ mover: subject.author, bytes, subject, vote });
  }
  return { commitments, ballots };
}

/** Undefined unless its mover signed it, for a tick that the mover plays. */
export function readUpdate(match: Match, signed?: wire.Signed): wire.Update | undefined {
  if (!signed || signed.payload.length > SAMPLE_BYTES + 16) return undefined;
  const update = tryDecode(wire.Update, signed.payload);
  if (update?.state.length !== SAMPLE_BYTES || update.mover >= match.members.length)
    return undefined;
  const played = update.tick >= 1 && update.tick <= lastTickOf(match, update.mover);
  return played && signedBy(match, update.mover, 'update', signed) ? update : undefined;
}
