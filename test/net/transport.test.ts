// The transport under `attach`, when the other node reloads or vanishes, and its clock in a hidden tab.
import { expect, it, vi } from 'vitest';
import { GossipTransport } from '../../dist/net/libp2p/gossip-transport.js';
import { WallClock } from '../../dist/net/libp2p/wall-clock.js';
import { encodePacket } from '../../dist/protocol/codec.js';
import { connectedPlayers, createPlayer, dial } from '../library/nodes.js';

const until = (condition) => vi.waitUntil(condition, { timeout: 120_000, interval: 5 });

async function transportOf({ node }, other) {
  const received = [];
  const transport = new GossipTransport(node, {
    indexOf: (id) => (other.node.peerId.equals(id) ? 1 : undefined),
    addressOf: () => other.node.peerId,
    receive: ({ bytes }) => received.push(bytes[0]),
  });
  await transport.listen();
  transport.subscribe();
  return { transport, received, send: (byte) => transport.send(1, Uint8Array.of(byte)) };
}

it('follows a node to its new connection while the old one is still open', async () => {
  const [stayer, before] = await connectedPlayers(2);
  const [own, old] = [await transportOf(stayer, before), await transportOf(before, stayer)];
  await until(() => own.transport.subscribers.length > 0);
  own.send(1);
  old.send(1);
  await until(() => old.received.length > 0 && own.received.length > 0);
  expect(own.transport.beyondGossip).toEqual([]);

  const after = await createPlayer(undefined, before.privateKey);
  const fresh = await transportOf(after, stayer);
  await dial(after, stayer);
  fresh.send(2);
  await until(() => (own.send(2), fresh.received.length > 0 && own.received.includes(2)));
  own.send(3);
  await until(() => fresh.received.includes(3));
  expect(old.received).not.toContain(3);
  expect(stayer.node.getConnections()).toHaveLength(2);
  // GossipSub still writes to the old one.
  expect(own.transport.beyondGossip).toEqual([1]);
});

it('dials a vanished node once at a time, and keeps only the last packets for it', async () => {
  const [sender, absent] = [await createPlayer(), await createPlayer()];
  const [own, other] = [await transportOf(sender, absent), await transportOf(absent, sender)];
  const dials = vi.spyOn(sender.node, 'dial');
  const now = vi.spyOn(performance, 'now').mockReturnValue(performance.now());
  for (let i = 0; i < 1000; i++) own.send(1);
  await expect(own.transport.streamTo(1)).rejects.toThrow('no valid addresses');
  for (let i = 0; i < 1000; i++) own.send(i < 999 ? 2 : 3);
  expect(dials).toHaveBeenCalledTimes(1);

  now.mockRestore();
  await dial(absent, sender);
  other.send(0);
  await until(() => other.received.includes(3));
  expect(other.received).toEqual([...Array(255).fill(2), 3]);
});

it('gives up updates first, of what waits for a node', async () => {
  const [sender, absent] = [await createPlayer(), await createPlayer()];
  const [own, other] = [await transportOf(sender, absent), await transportOf(absent, sender)];
  const update = encodePacket({
    update: { payload: Uint8Array.of(1), signature: Uint8Array.of(1) },
  });
  const now = vi.spyOn(performance, 'now').mockReturnValue(performance.now());
  await expect(own.transport.streamTo(1)).rejects.toThrow('no valid addresses');
  own.send(1);
  for (let i = 0; i < 1000; i++) own.transport.send(1, update);
  own.send(3);
  now.mockRestore();
  await dial(absent, sender);
  other.send(0);
  await until(() => other.received.includes(3));
  expect(other.received).toEqual([1, ...Array(254).fill(update[0]), 3]);
});

it('runs what is overdue when it is asked to, though no timer rings', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const clock = new WallClock(expect.unreachable, performance.now() - 1000);
  const ran = [];
  for (const atMs of [500, 1e9]) clock.schedule(atMs, () => void ran.push(atMs));
  clock.catchUp();
  expect(ran).toEqual([]);
  await Promise.resolve();
  expect(ran).toEqual([500]);
  clock.stop();
});
