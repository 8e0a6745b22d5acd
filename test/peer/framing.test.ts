// A member signs something odd and hands it to an honest peer, which must not be blamed for passing it on.
import { describe, expect, it } from 'vitest';
import { RaceMover } from '../../games/race/mover.js';
import { honestAuthor } from '../../peer/author.js';
import { Peer } from '../../peer/peer.js';
import { encodePacket } from '../../protocol/codec.js';
import { Segment } from '../../protocol/generated/wire.js';
import { LIMITS } from '../../protocol/limits.js';
import { flying, table } from '../support/table.js';

const [RELAY, NEXT_HOP, AUTHOR] = [0, 1, 2];
const { match, participants, pilot, fly, sign } = await table({
  duration: 3,
  referees: { penalty: 'none' },
});

function listener(self) {
  const { identity } = participants.roster[self];
  const author = honestAuthor(match, identity);
  const moverFor = flying(match, self, pilot(self));
  const peer = new Peer({ match, identity, moverFor, author, relayed: true, podium: 3 });
  const hear = (from, bytes, atMs, gossip = true) =>
    peer.handle({ type: 'packet', from, bytes, gossip }, atMs);
  return { peer, hear };
}
const noted = (effects, what) => effects.flatMap(({ note }) => (note?.what === what ? note : []));

/** Gossips the packets 300 ms early. Gives how many were relayed, and whom the next hop suspects. */
function gossiped(packets, hopMs) {
  const [relay, next] = [listener(RELAY), listener(NEXT_HOP)];
  const relayed = packets.filter((bytes) =>
    relay
      .hear(AUTHOR + (packets.indexOf(bytes) % 2), bytes, 700)
      .some(({ type }) => type === 'relay'),
  );
  for (const bytes of relayed) next.hear(RELAY, bytes, 700 + hopMs);
  return { relayed: relayed.length, suspected: next.peer.referee.standings.suspected };
}

describe('an envelope that is a little early', () => {
  const [whole] = fly(AUTHOR, 1, undefined, { 0: { convicted: [3] } });

  it('is relayed', () => {
    expect(gossiped([whole.packet], 300)).toEqual({ relayed: 1, suspected: [] });
  });

  it.each(['segment', 'refereeing'] as const)('is not relayed with only its %s', (section) => {
    const stripped = encodePacket({ envelope: whole.excerpt(section) });
    expect(gossiped([stripped], 300)).toEqual({ relayed: 0, suspected: [] });
  });

  it('is relayed in one version, however many its author signs', () => {
    const versions = Array.from(
      { length: 1100 },
      (_, score) => sign(AUTHOR, { epoch: 0, claim: { score } }).packet,
    );
    expect(gossiped(versions, 10)).toEqual({ relayed: 1, suspected: [] });
  });
});

it('a fetched envelope whose calls were cut out is refused, and asked for again', () => {
  const { peer, hear } = listener(RELAY);
  const [whole] = fly(AUTHOR, 1, undefined, { 0: { convicted: [3] } });
  const effects = hear(3, encodePacket({ envelope: whole.excerpt('segment') }), 1600, false);
  expect(noted(effects, 'dropped')).toMatchObject([{ from: 3, reason: 'forged' }]);
  expect(peer.referee.archive.history(AUTHOR).missing(0, 1)).toEqual([0]);
});

it.each([
  [1000, true],
  [LIMITS.envelopeBytes - 1000, false],
])(
  'a chain with %d bytes of padding in each segment convicts, and is served: %s',
  (length, fits) => {
    // A field that no reader knows: number 15, with a length in three bytes.
    const tag = [0x7a, 0x80 | (length & 0x7f), 0x80 | ((length >> 7) & 0x7f), length >> 14];
    const padding = Buffer.concat([Buffer.from(tag), Buffer.alloc(length)]);
    const { peer, hear } = listener(RELAY);
    const mover = new RaceMover(match, AUTHOR, pilot(AUTHOR));
    let previous;
    for (let epoch = 0; epoch < 3; epoch++) {
      const { body, claim } = mover.close(epoch);
      const segment = new Uint8Array(Buffer.concat([Segment.encode({ previous, body }), padding]));
      const envelope = sign(AUTHOR, { epoch, segment, claim });
      expect(noted(hear(AUTHOR, envelope.packet, 3000), 'holds')).toEqual([]);
      previous = envelope.hash;
    }
    const fetch = encodePacket({ fetch: { pages: [{ author: AUTHOR, epoch: 0 }] } });
    expect(hear(NEXT_HOP, fetch, 3000, false).some(({ type }) => type === 'send')).toBe(fits);
    expect(peer.referee.standings.of(AUTHOR)).toBe('convicted');
  },
);
