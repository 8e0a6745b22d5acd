// A match that nobody signs, from which a benchmark takes real segments.
import { hash } from 'node:crypto';
import { openMatch, type AnyMatch } from '../games/open.js';
import { encodeCharter, readCharter } from '../protocol/charter.js';
import { NO_BYTES, words, type Bytes, type Crypto } from '../protocol/crypto.js';
import { Header, Rules } from '../protocol/generated/wire.js';
import { CLIENTS } from './workload.js';

export const HASH_ONLY: Crypto = {
  hash: (...parts) => new Uint8Array(hash('sha256', Buffer.concat(parts), 'buffer')),
  verify: () => false,
};

/** An epoch is a second. Every client has the same `data`. */
export function unsignedMatch(
  chosen: Pick<Rules, 'tickRate' | 'ticks' | 'game'>,
  data = NO_BYTES,
): AnyMatch {
  const rules = Rules.decode(Rules.encode({ ...chosen, epochTicks: chosen.tickRate, seats: 1 }));
  const members = Array.from({ length: CLIENTS }, (_, client) => ({
    publicKey: words(client),
    link: NO_BYTES,
    data,
  }));
  return openMatch(HASH_ONLY, readCharter(HASH_ONLY, encodeCharter(rules, members)));
}

/** A segment as its envelope holds it. */
export interface Arrived {
  header: Header;
  body: Bytes;
}

/** With memory of its own. */
export function arrival(header: Partial<Header>, body: Bytes): Arrived {
  return { header: Header.decode(Header.encode(header)), body: body.slice() };
}
