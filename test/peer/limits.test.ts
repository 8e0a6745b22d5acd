import { describe, expect, it, vi } from 'vitest';
import { systemCrypto } from '../../net/crypto.js';
import { honestAuthor } from '../../peer/author.js';
import { ALLOWANCE } from '../../peer/rate-limiter.js';
import { Peer } from '../../peer/peer.js';
import { encodePacket } from '../../protocol/codec.js';
import { Packet } from '../../protocol/generated/wire.js';
import { LIMITS } from '../../protocol/limits.js';
import { encodePage } from '../../protocol/packet.js';
import { flying, jumpAt, table } from '../support/table.js';

describe('a peer', async () => {
  const { match, participants, pilot, fly, sign, vote } = await table({
    duration: 200,
    game: { tick_rate: 10 },
  });
  const flown = fly(1, 130);

  function listener() {
    const { identity } = participants.roster[0];
    const peer = new Peer({
      match,
      identity,
      moverFor: flying(match, 0, pilot(0)),
      author: honestAuthor(match, identity),
    });
    const hear = (bytes, atMs, { from = 1, gossip = true } = {}) =>
      peer.handle({ type: 'packet', from, bytes, gossip }, atMs);
    return { peer, hear };
  }
  const relayed = (effects) => effects.some(({ type }) => type === 'relay');
  const noted = (effects, what) => effects.flatMap(({ note }) => (note?.what === what ? note : []));
  const refusal = (effects) => noted(effects, 'dropped')[0]?.reason;

  it('drops a packet past the size limit, however sound', () => {
    const padding = encodePacket({
      fetch: { envelopes: [{ header: new Uint8Array(LIMITS.packetBytes) }] },
    });
    expect(refusal(listener().hear(new Uint8Array([...flown[0].packet, ...padding]), 1000))).toBe(
      'malformed',
    );
    expect(relayed(listener().hear(flown[0].packet, 1000))).toBe(true);
  });

  it('drops an envelope that a relay has stripped, and still takes the whole one', () => {
    const { hear } = listener();
    const effects = hear(encodePacket({ envelope: flown[0].excerpt('refereeing') }), 1000, {
      from: 2,
    });
    expect([refusal(effects), noted(effects, 'suspected')[0].peer]).toEqual(['forged', 2]);
    expect(relayed(hear(flown[0].packet, 1000))).toBe(true);
  });

  it("drops another match's envelope", async () => {
    const [foreign] = (await table({ duration: 199, game: { tick_rate: 10 } })).fly(1, 1);
    expect(refusal(listener().hear(foreign.packet, 1000))).toBe('forged');
  });

  it('holds an envelope that is a little early until it is due', () => {
    const { peer, hear } = listener();
    const effects = hear(flown[0].packet, 600);
    expect([noted(effects, 'holds'), noted(effects, 'suspected')]).toEqual([[], []]);
    const { atMs, alarm } = effects.find(({ type }) => type === 'timer');
    expect(atMs).toBe(1000);
    expect(noted(peer.handle({ type: 'timer', alarm }, atMs), 'holds')).toHaveLength(1);
  });

  it('ignores one that is far too early, and suspects its author and not its relay', () => {
    const { hear } = listener();
    const effects = hear(flown[0].packet, 400, { from: 2 });
    expect(effects.map(({ note }) => note)).toEqual([
      { what: 'suspected', peer: 1, reason: 'early' },
    ]);
    expect(relayed(hear(flown[0].packet, 1000))).toBe(true);
  });

  it('keeps and serves only the retained epochs, and takes nothing older', () => {
    const { hear } = listener();
    for (const envelope of flown) hear(envelope.packet, 200_000);
    const serves = (epoch) =>
      hear(encodePacket({ fetch: { envelopes: [{ author: 1, epoch }] } }), 200_000, {
        gossip: false,
      }).length > 0;
    const oldest = flown.length - LIMITS.retention;
    expect([serves(oldest - 1), serves(oldest)]).toEqual([false, true]);
    expect(refusal(hear(flown[0].packet, 200_000, { from: 2, gossip: false }))).toBe('replayed');
  });

  it('spends a bounded number of signature checks on one link in an epoch, and hears the others', () => {
    const { hear } = listener();
    const { header, segment, refereeing } = Packet.decode(flown[0].packet).envelope;
    const verify = vi.spyOn(systemCrypto, 'verify');
    for (let i = 0; i < 1000; i++) {
      hear(
        encodePacket({
          envelope: {
            header: { ...header, signature: new Uint8Array(64).fill(i) },
            segment,
            refereeing,
          },
        }),
        1000,
        { from: 2 },
      );
    }
    expect(verify).toHaveBeenCalledTimes(ALLOWANCE);
    verify.mockRestore();
    expect(refusal(hear(flown[0].packet, 1999, { from: 2 }))).toBe('over-rate');
    expect(relayed(hear(flown[0].packet, 1999))).toBe(true);
    expect(relayed(hear(flown[1].packet, 2000, { from: 2 }))).toBe(true);
  });

  it('answers a bounded number of fetches from one link in an epoch', () => {
    const { hear } = listener();
    hear(flown[0].packet, 1000);
    const greedy = encodePacket({ fetch: { envelopes: Array(64).fill({ author: 1, epoch: 0 }) } });
    const answers = Array.from({ length: 100 }, () =>
      hear(greedy, 1000, { from: 2, gossip: false }),
    ).flat();
    expect(answers.filter(({ type }) => type === 'send')).toHaveLength(256);
  });

  it('gives up on a disputed segment that nobody supplies, and only suspects its voter', () => {
    const { peer, hear } = listener();
    const [hidden] = fly(1, 1, jumpAt(3));
    const accusation = vote(2, hidden, hidden.segment.movement.judge());
    const effects = hear(accusation.votes, 1000, { from: 2, gossip: false });
    for (let round = 0; round < 30; round++)
      effects.push(...peer.handle({ type: 'timer', alarm: 'fetch' }, 0));
    const byHash = ({ bytes }) => bytes && Packet.decode(bytes).fetch?.envelopes[0].header.length;
    expect(effects.filter(byHash)).toHaveLength(6);
    expect(noted(effects, 'suspected').at(-1)).toMatchObject({ peer: 2, reason: 'unfetchable' });
    expect(noted(effects, 'convicted')).toEqual([]);
  });

  it('convicts a mover that pads its segment, and drops a padded page', () => {
    // An unknown field of 100 bytes.
    const padded = (bytes) => Uint8Array.from([...bytes, 0x7a, 100, ...Array(100).fill(0)]);
    const segment = padded(flown[0].excerpt('segment').segment);
    const { packet } = sign(1, { epoch: 0, segment, claim: flown[0].fields });
    expect(noted(listener().hear(packet, 1000), 'convicted')).toMatchObject([{ peer: 1 }]);
    const page = encodePage(flown.slice(0, 2));
    const hearPage = (bytes) => refusal(listener().hear(bytes, 9000, { gossip: false }));
    expect([page, padded(page)].map(hearPage)).toEqual([undefined, 'malformed']);
  });

  it('convicts a mover that signs no segment where one is due', () => {
    expect(noted(listener().hear(sign(1, { epoch: 0 }).packet, 1000), 'convicted')).toMatchObject([
      { peer: 1 },
    ]);
  });
});
