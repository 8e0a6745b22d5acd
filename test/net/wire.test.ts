import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeBundle, encodeBundle } from '../../net/libp2p/bundle.js';
import { PacketPool } from '../../net/libp2p/packet-pool.js';
import { fromJson, toJson } from '../../net/libp2p/json.js';
import { ClockOffset } from '../../net/libp2p/clock-offset.js';
import { WallClock } from '../../net/libp2p/wall-clock.js';

it('unpacks a bundle as it was packed, with no packet due sooner', () => {
  const dueMs = fc.double({ min: 1000, max: 1025, noNaN: true });
  const packet = fc.record({ bytes: fc.uint8Array(), gossip: fc.boolean(), dueMs });
  fc.assert(
    fc.property(fc.array(packet, { minLength: 1 }), (packets) => {
      const frame = encodeBundle({ sentMs: 1000, packets });
      const read = decodeBundle(frame).packets;
      expect(read).toHaveLength(packets.length);
      read.forEach(({ bytes, gossip, dueMs }, i) => {
        expect([[...bytes], gossip]).toEqual([[...packets[i].bytes], packets[i].gossip]);
        expect(Math.abs(dueMs - packets[i].dueMs - 0.05)).toBeLessThan(0.051);
      });
      expect(() => decodeBundle(frame.subarray(0, -1))).toThrow(RangeError);
    }),
  );
});

it('keeps one copy of a packet, apart from any that begins alike', () => {
  const copies = new PacketPool(1000);
  const of = (last, atMs = 0) => copies.of(new Uint8Array(500).fill(last, 499), atMs);
  const [a, b] = [of(1), of(2)];
  expect([a.bytes[499], b.bytes[499]]).toEqual([1, 2]);
  expect(of(2, 1500)).toBe(b);
  expect(of(1, 1500)).toBe(a);
  expect(of(1, 3000)).not.toBe(a);
});

it('carries bytes and infinities in JSON', () => {
  const value = { proof: Uint8Array.of(0, 255), list: [Infinity, -Infinity, null, 1.5] };
  expect(fromJson(toJson({ ...value, proof: Buffer.from(value.proof) }))).toEqual(value);
});

it('aligns clocks by the quickest round trip, and widens its doubt when they drift', () => {
  const offset = new ClockOffset();
  const trip = (atMs, aheadMs, outMs, backMs) =>
    offset.add(atMs, atMs + outMs + aheadMs, atMs + outMs + backMs);
  trip(0, 5000, 90, 10);
  trip(500, 5000, 1, 3);
  expect([offset.fix(), offset.uncertaintyMs]).toEqual([4999, 2]);
  trip(1000, 5000, 400, 2);
  expect(offset.uncertaintyMs).toBe(2);
  trip(1500, 5020, 1, 1);
  expect(offset.uncertaintyMs).toBe(20);
});

it('takes four real seconds over a match second, at a scale of a quarter', async () => {
  const originMs = performance.now();
  const clock = new WallClock(expect.unreachable, originMs, 0.25);
  await new Promise((resolve) => clock.schedule(25, resolve));
  expect(performance.now() - originMs).toBeGreaterThanOrEqual(100);
  expect(clock.nowMs()).toBeLessThanOrEqual((performance.now() - originMs) / 4);
});
