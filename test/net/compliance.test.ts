// One suite for every network. It asserts only what holds however slow the machine is.
import seedrandom from 'seedrandom';
import { describe, expect, it } from 'vitest';
import { openJs } from '../../backends/js/js.js';
import { keyFromSeed } from '../../net/crypto.js';
import { BUNDLE_HEADER_BYTES, PACKET_HEADER_BYTES } from '../../net/libp2p/bundle.js';
import { bundledNetwork } from '../../net/libp2p/cluster.js';
import { libp2pNetwork } from '../../net/libp2p/gossipsub-network.js';
import { mesh, star } from '../../net/overlay.js';
import { virtualNetwork } from '../../net/virtual.js';
import { encodePacket } from '../../protocol/codec.js';
import { secretFor } from '../../sim/participants/participants.js';
import { linksAmong } from '../support/links.js';
import { totalOf } from '../support/matches.js';
import { table } from '../support/table.js';
import { judgeRace } from '../../games/race/judge.js';

const NODES = 7;
const nodes = [...Array(NODES).keys()];
const keys = await Promise.all(nodes.map((node) => keyFromSeed(secretFor(node, 'key'))));
const HELLO = new Uint8Array(1000).fill(7);
const DONE = { type: 'done' };

describe.each([
  ['virtual', virtualNetwork, 0],
  ['libp2p', libp2pNetwork, 1],
  ['libp2p in bundles', bundledNetwork, 1 + BUNDLE_HEADER_BYTES + PACKET_HEADER_BYTES],
])('%s', (_, network, framing) => {
  /** Runs `script(node, event)` as every node's machine, and lists the events that came. */
  async function run(
    script,
    {
      overlay = mesh(NODES, seedrandom('mesh')),
      backend = openJs(),
      signal = undefined,
      ...conditions
    } = {},
  ) {
    const events = [];
    const machines = nodes.map((node) => ({
      handle(event, atMs) {
        events.push({ node, atMs, ...event });
        return script(node, event);
      },
    }));
    const links = linksAmong(NODES, conditions);
    await network({
      machines,
      keys,
      overlay,
      links,
      judge: judgeRace(backend),
      signal,
      observe() {},
    });
    return { links, events, packets: events.filter(({ type }) => type === 'packet') };
  }

  /** Node 0 starts with `effects`. The `awaited` nodes are done once they have had a packet. */
  const opening =
    (effects, awaited, reply = []) =>
    (node, { type }) => {
      if (type === 'packet') return [...reply, DONE];
      return [...(node === 0 ? effects : []), ...(awaited.includes(node) ? [] : [DONE])];
    };
  const publish = { type: 'publish', bytes: HELLO };

  it('gossips to everyone once, and counts the duplicates as traffic', async () => {
    const { packets, links } = await run(opening([publish], nodes.slice(1), [{ type: 'relay' }]));
    expect(packets.map(({ node }) => node).sort()).toEqual(nodes.slice(1));
    for (const packet of packets) expect(packet).toMatchObject({ gossip: true, bytes: HELLO });
    expect(links.traffic.byKind.junk).toBeGreaterThan(2 * NODES * HELLO.length);
  });

  it('publishes to an audience once each, and counts the same packets at both ends', async () => {
    const bytes = encodePacket({ notice: { convicted: nodes } });
    const audience = nodes.slice(1);
    const { packets, links } = await run(opening([{ ...publish, bytes, to: audience }], audience), {
      overlay: { ...mesh(NODES, seedrandom('mesh')), direct: true },
    });
    expect(packets.map(({ node }) => node).sort()).toEqual(audience);
    for (const packet of packets) expect(packet).toMatchObject({ from: 0, gossip: false, bytes });
    const { byKind, byNode } = links.traffic;
    expect(byKind).toMatchObject({ notice: 2 * audience.length * bytes.length, junk: 0 });
    expect(byKind.framing).toBe(2 * audience.length * framing);
    expect(totalOf(byKind)).toBe(totalOf(byNode));
  });

  it('keeps gossip to the mesh, though every pair is connected', async () => {
    const line = { edges: nodes.slice(1).map((node) => [node - 1, node]), gossip: true };
    const { packets } = await run(opening([publish], nodes.slice(1), [{ type: 'relay' }]), {
      overlay: { ...line, direct: true },
    });
    expect(packets.map(({ from, node }) => [from, node])).toEqual(line.edges);
  });

  it('relays nothing that a machine has not passed', async () => {
    const line = { edges: nodes.slice(1).map((node) => [node - 1, node]), gossip: true };
    const { packets } = await run(opening([publish], [1]), { overlay: line });
    expect(packets.map(({ node }) => node)).toEqual([1]);
  });

  it('sends directly between nodes that were not connected, no sooner than the latency', async () => {
    const latencyMs = (from, to) => (from === 0 && to === 3 ? 300 : 0);
    const { packets } = await run(opening([{ type: 'send', to: 3, bytes: HELLO }], [3]), {
      overlay: star(NODES - 1),
      latencyMs,
    });
    expect(packets).toMatchObject([{ node: 3, from: 0, gossip: false, bytes: HELLO }]);
    expect(packets[0].atMs).toBeGreaterThanOrEqual(300);
  });

  it('loses, doubles and reorders packets as told', async () => {
    const server = NODES - 1;
    const sends = Array.from({ length: 200 }, (_, i) => ({
      type: 'send',
      to: server,
      bytes: Uint8Array.of(i),
    }));
    const conditions = {
      loss: 0.2,
      duplicates: 0.2,
      reordering: 0.1,
      jitterMs: 50,
      overlay: star(server),
    };
    const { packets, links } = await run(opening(sends, [server]), conditions);
    const order = packets.map(({ bytes }) => bytes[0]);
    const { lost, duplicated, reordered } = links.packets;
    expect(Math.min(lost, duplicated, reordered)).toBeGreaterThan(5);
    expect(new Set(order).size).toBe(200 - lost);
    expect(order).toHaveLength(200 - lost + duplicated);
    expect(order).not.toEqual(order.toSorted((a, b) => a - b));
  });

  it("gives the backend all nodes' checks in one call, and each node its own votes", async () => {
    const { fly } = await table({ peers: NODES });
    const segments = nodes.map((node) => fly(node, 1)[0].segment);
    const calls = [];
    const backend = {
      replay: (stepped) => (calls.push(stepped.starts.length), openJs().replay(stepped)),
    };
    const check = (node) => ({
      type: 'check',
      request: {
        purpose: 'vote',
        segments: [segments[node]],
      },
    });
    const { events } = await run((node, { type }) => (type === 'start' ? [check(node)] : [DONE]), {
      backend,
    });
    expect(calls).toEqual([NODES]);
    expect(events.filter(({ type }) => type === 'checked').map(({ votes }) => votes)).toEqual(
      segments.map(({ movement }) => [movement.judge()]),
    );
  });

  it('stops when told to', async () => {
    const stop = new AbortController();
    const timers = [10, 3_600_000].map((atMs) => ({ type: 'timer', atMs, alarm: atMs }));
    const { events } = await run(
      (_, { type }) => (type === 'start' ? timers : (stop.abort(), [])),
      { signal: stop.signal },
    );
    expect(new Set(events.flatMap(({ alarm }) => alarm ?? []))).toEqual(new Set([10]));
  });

  it('fails the run if a machine throws', async () => {
    const script = (node, event) => {
      if (event.type === 'packet') throw new Error('a bug');
      return opening([publish], nodes)(node, event);
    };
    await expect(run(script)).rejects.toThrow('a bug');
  });
});
