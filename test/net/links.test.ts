import seedrandom from 'seedrandom';
import { describe, expect, it } from 'vitest';
import { EventQueue } from '../../net/event-queue.js';
import { Processors } from '../../net/processors.js';
import { socketBytes, wireBytes } from '../../net/wire-cost.js';
import { encodePacket } from '../../protocol/codec.js';
import { encodeUpdate } from '../../protocol/update.js';
import { linksAmong } from '../support/links.js';

/** 1,000 bytes on the wire, so 8 ms at 1 Mbit/s. */
const PACKET = new Uint8Array(890);
const MBIT = 1e6;

function updateOf(mover, tick) {
  const payload = encodeUpdate({ mover, tick, state: new Uint8Array(100) });
  return encodePacket({ update: { payload, signature: new Uint8Array(64) } });
}

/** Plays `sends`, each `[atMs, from, to, packet]`, and gives what arrived, in order. */
function deliver(given, sends, links = linksAmong(10, given)) {
  const events = new EventQueue();
  const arrivals = [];
  links.start((atMs, task) => events.add(atMs, task));
  for (const [sentMs, from, to, packet = PACKET] of sends) {
    const arrived = (atMs) => arrivals.push({ sentMs, atMs, from, to, packet });
    events.add(sentMs, () =>
      links.send(from, to, packet, sentMs, (reached) => {
        for (const atMs of reached) links.receive(from, to, packet, atMs, arrived);
      }),
    );
  }
  for (let next = events.take(); next; next = events.take()) next.task();
  return arrivals.sort((a, b) => a.atMs - b.atMs);
}

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const timesOf = (arrivals) => arrivals.map(({ atMs }) => atMs);
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

it('charges a packet the headers of its stream, and of each of its segments', () => {
  expect([socketBytes(127), socketBytes(128)]).toEqual([127 + 31, 128 + 32]);
  expect([890, 1416, 1417].map(wireBytes)).toEqual([1000, 1448 + 78, 1449 + 2 * 78]);
});

describe('a link', () => {
  it('takes a packet its size over each rate, and the latency, when idle', () => {
    const given = { up: MBIT, down: 4 * MBIT, latencyMs: () => 30 };
    expect(timesOf(deliver(given, [[100, 0, 1]]))).toEqual([100 + 8 + 30 + 2]);
  });

  it('sends the nth packet of a burst after n packets’ time', () => {
    const burst = times(9, (i) => [0, 0, 1 + i]);
    expect(timesOf(deliver({ up: MBIT }, burst))).toEqual(times(9, (i) => 8 * (i + 1)));
  });

  it('takes in a burst from many senders at its own rate', () => {
    const burst = times(9, (i) => [0, 1 + i, 0]);
    expect(timesOf(deliver({ up: 8 * MBIT, down: MBIT }, burst))).toEqual(
      times(9, (i) => 1 + 8 * (i + 1)),
    );
  });

  it('drops what would wait longer than its queue', () => {
    const links = linksAmong(2, { up: MBIT, queueMs: 100 });
    const arrivals = deliver(
      {},
      times(50, () => [0, 0, 1]),
      links,
    );
    expect(arrivals).toHaveLength(1 + Math.floor(100 / 8));
    expect(links.packets).toMatchObject({ sent: 50, overflowed: 37, shed: 0, lost: 0 });
    expect(links.traffic.overflowed).toEqual({ up: [37, 0], down: [0, 0] });
    expect(links.traffic.uploaded).toEqual([13_000, 0]);
  });

  it.each([
    ['up', PACKET],
    ['down', PACKET],
    ['up', updateOf(0, 1)],
    ['down', updateOf(0, 1)],
  ])('carries just its rate %s at saturation (%#)', (direction, packet) => {
    const offered = times(20_000, (i) => [i / 2, 0, 1 + (i % 9), packet]);
    const flood = direction === 'up' ? offered : offered.map(([at, a, b]) => [at, b, a, packet]);
    const arrivals = deliver({ [direction]: MBIT }, flood);
    const during = arrivals.filter(({ atMs }) => atMs <= 10_000);
    expect((8 * during.length * wireBytes(packet.length)) / 10 / MBIT).toBeCloseTo(1, 2);
    expect(Math.max(...arrivals.map(({ atMs, sentMs }) => atMs - sentMs))).toBeLessThanOrEqual(258);
  });

  it('delays random arrivals as an M/D/1 queue does', () => {
    const random = seedrandom('arrivals');
    let atMs = 0;
    const sends = times(50_000, () => [(atMs -= (8 / 0.7) * Math.log(random())), 0, 1]);
    const delays = deliver({ up: MBIT, queueMs: 10_000 }, sends).map(
      (one) => one.atMs - one.sentMs,
    );
    // Pollaczek and Khinchine, at a load of 0.7.
    expect(mean(delays) / (8 + (8 * 0.7) / (2 * 0.3))).toBeCloseTo(1, 1);
  });
});

describe('an overloaded link', () => {
  /** Updates to nine peers at twice the link's rate, and an envelope to each every second. */
  const updates = times(9 * 800, (i) => {
    const tick = Math.floor(i / 9);
    return [10 * tick, 0, 1 + (i % 9), updateOf(0, 1 + tick)];
  });
  const envelopes = times(9 * 8, (i) => [1000 * Math.floor(i / 9) + 501, 0, 1 + (i % 9)]);
  const links = linksAmong(10, { up: MBIT });
  const arrivals = deliver({}, [...updates, ...envelopes], links);

  it('sheds only updates, and lets envelopes go ahead of them', () => {
    const kept = arrivals.filter(({ packet }) => packet === PACKET);
    expect(kept).toHaveLength(envelopes.length);
    expect(Math.max(...kept.map(({ atMs, sentMs }) => atMs - sentMs))).toBeLessThan(9 * 8 + 8);
    expect(links.packets.shed).toBeGreaterThan(0.5 * updates.length);
    expect(links.packets.overflowed).toBe(updates.length + envelopes.length - arrivals.length);
  });

  it('leaves no receiver out', () => {
    const counts = times(9, (i) => arrivals.filter(({ to }) => to === 1 + i).length);
    expect(Math.min(...counts) / Math.max(...counts)).toBeGreaterThan(0.9);
  });
});

describe('losses', () => {
  /** The lengths of the runs of lost packets from node 0 to node 1, which also sends to node 2. */
  function burstsOf(given) {
    const links = linksAmong(3, given);
    let fates = '';
    for (let i = 0; i < 200_000; i++) {
      links.send(0, 1, PACKET, i, ({ length }) => (fates += length));
      links.send(0, 2, PACKET, i, () => {});
    }
    return fates.match(/0+/g).map(({ length }) => length);
  }

  it.each([
    [0.05, 4, 4],
    [0.3, 10, 10],
    [0.05, 1, 1 / 0.95],
    [0.5, 1.5, 2],
  ])('at %d in bursts of %d keep their share, in geometric runs of %d', (loss, lossBurst, due) => {
    const bursts = burstsOf({ loss, lossBurst });
    expect((mean(bursts) * bursts.length) / 200_000 / loss).toBeCloseTo(1, 1);
    expect(mean(bursts) / due).toBeCloseTo(1, 1);
    for (const length of [1, 2, 3])
      expect(mean(bursts.map((one) => Number(one === length)))).toBeCloseTo(
        (1 - 1 / due) ** (length - 1) / due,
        1,
      );
  });
});

describe('a processor', () => {
  const processors = () =>
    new Processors({ segmentMs: 10, segmentSamples: 40, coresOf: (node) => (node === 9 ? 4 : 1) });

  it('answers a node’s checks in turn, whatever the others have to do', () => {
    const some = processors();
    const asked = [
      [0, 40, 0],
      [0, 80, 5],
      [1, 20, 5],
      [0, 40, 100],
    ];
    expect(asked.map((check) => some.checkedMs(...check))).toEqual([10, 30, 10, 110]);
  });

  it('gets through more segments with more cores, and none faster', () => {
    expect([40, 160, 400].map((samples) => processors().checkedMs(9, samples, 0))).toEqual([
      10, 10, 25,
    ]);
  });
});
