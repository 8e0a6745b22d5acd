import fc from 'fast-check';
import { expect, it } from 'vitest';
import { BLOCK_BYTES, pack, unpack } from '../../net/parcel.js';

const packetOf = (length, seed) => Uint8Array.from({ length }, (_, i) => seed + i * (seed + 1));

function deliveryOf(bytes, node) {
  const [atMs, from, gossip] = [40.5 + node, node + 1, node % 2 === 0];
  return { atMs, hops: 0, node, from, order: 0, bytes, gossip, task: undefined };
}

function passed(deliveries) {
  const taken = [];
  unpack(structuredClone(pack(deliveries)), (delivery) => taken.push(delivery));
  return taken;
}

it('gives back each delivery, and no packet keeps more than a block or itself', () => {
  const length = fc.oneof(
    fc.nat(3000),
    fc.constantFrom(0, BLOCK_BYTES - 1, BLOCK_BYTES, BLOCK_BYTES + 1),
  );
  const property = fc.property(fc.array(length, { maxLength: 12 }), (lengths) => {
    const sent = lengths.map(packetOf).map(deliveryOf);
    const taken = passed(sent);
    expect(taken).toEqual(sent);
    for (const { bytes } of taken.filter((one) => one.bytes.length > 0))
      expect(bytes.buffer.byteLength).toBeLessThanOrEqual(Math.max(BLOCK_BYTES, bytes.length));
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

it('gives the receivers of one packet one copy, so that it is decoded once', () => {
  const [shared, other] = [packetOf(100, 1), packetOf(100, 1)];
  const [first, second, third] = passed([shared, other, shared].map(deliveryOf));
  expect(third.bytes).toBe(first.bytes);
  expect(second.bytes).not.toBe(first.bytes);
});
