import { verifyElsewhere } from '../net/crypto.js';
import type { Bytes } from '../protocol/crypto.js';
import { signedBytes } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import { openPacket } from '../protocol/packet.js';

/** Checks an envelope's signature on another core while it travels, for the peers that share `match`. */
export function verifyAhead(match: Match, bytes: Bytes): Promise<void> | undefined {
  const packet = openPacket(match, bytes);
  if (packet?.type !== 'envelope') return undefined;
  const { author, header } = packet.envelope;
  const { publicKey } = match.members[author];
  return verifyElsewhere(publicKey, signedBytes(match, header.payload), header.signature).then(
    (holds) => void (holds && match.lastVerified.set(author, header)),
  );
}
