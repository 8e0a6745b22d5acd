// A match whose nodes can reach each other only through the relay.
import { attach } from '../../dist/index.js';
import '../tools/web-socket.js';
import { noise } from '@chainsafe/libp2p-noise';
import { yamux } from '@chainsafe/libp2p-yamux';
import { circuitRelayTransport } from '@libp2p/circuit-relay-v2';
import { generateKeyPair } from '@libp2p/crypto/keys';
import { gossipsub } from '@libp2p/gossipsub';
import { identify } from '@libp2p/identify';
import { webSockets } from '@libp2p/websockets';
import { multiaddr } from '@multiformats/multiaddr';
import { createLibp2p } from 'libp2p';
import { it, vi } from 'vitest';
import hopper from '../../dist/games/hopper/hopper.js';
import { startRelay } from '../../dist/net/libp2p/relay.js';
import { PATIENCE_MS, PATIENT } from '../library/nodes.js';

const rules = { tickRate: 40, epoch: 0.5, updateRate: 10, sampleRate: 1 };
const until = (condition) => vi.waitUntil(condition, { timeout: 200_000, interval: 20 });

async function seatAt(relay, gossipOptions) {
  const privateKey = await generateKeyPair('Ed25519');
  const node = await createLibp2p({
    privateKey,
    addresses: { listen: [`${relay.addresses[0]}/p2p-circuit`] },
    transports: [
      webSockets(),
      circuitRelayTransport({ reservationCompletionTimeout: PATIENCE_MS }),
    ],
    connectionEncrypters: [noise()],
    streamMuxers: [yamux()],
    services: { identify: identify({ timeout: PATIENCE_MS }), pubsub: gossipsub(gossipOptions) },
    ...PATIENT,
  });
  return { node, privateKey, id: node.peerId.toString(), convicts: [], seen: new Set() };
}

async function play(seat, options) {
  const { node, privateKey } = seat;
  const match = (seat.match = await attach({
    ...{ node, privateKey, game: hopper, lobbyTimeout: 200, ...options },
    onMove: ({ player }) => seat.seen.add(player),
    onConviction: ({ player }) => seat.convicts.push(player),
  }));
  let tick = match.firstTick;
  const loop = setInterval(() => {
    while (tick <= match.dueTick) match.input(tick++, Uint8Array.of(0), { cheat: seat.cheat });
  }, 10);
  seat.finished = match.finished.finally(() => clearInterval(loop));
}

it.concurrent.for([{}, { runOnLimitedConnection: true }])(
  'is begun, joined, refereed and ended, where GossipSub has the options %j',
  async (gossipOptions, { expect, onTestFinished }) => {
    const relay = await startRelay();
    const seats = await Promise.all([0, 1, 2].map(() => seatAt(relay, gossipOptions)));
    onTestFinished(() => Promise.all([...seats.map(({ node }) => node.stop()), relay.close()]));
    const [admitter, cheater, newcomer] = seats;
    expect(relay.reachable().sort()).toEqual(seats.map(({ id }) => id).sort());
    for (const { node } of [cheater, newcomer]) await node.dial(admitter.node.getMultiaddrs());

    const players = [{ id: admitter.id }, { id: cheater.id }];
    await Promise.all([admitter, cheater].map((seat) => play(seat, { players, rules })));
    await admitter.match.admit(newcomer.id);
    await play(newcomer, { join: { match: admitter.match.id, via: admitter.id } });
    await until(() => seats.every(({ seen }) => seen.size === 2));
    // Nobody answers a convicted player, so only gossip can tell it.
    cheater.cheat = 'phantom-coin';
    await until(() => seats.every(({ convicts }) => convicts.length > 0));
    await admitter.match.end();

    const { podium } = await newcomer.finished;
    expect(podium.map(({ player }) => player)).toEqual([admitter.id, newcomer.id]);
    for (const { node, convicts } of seats) {
      expect(convicts).toEqual([cheater.id]);
      const links = node.getConnections().filter(({ remotePeer }) => !remotePeer.equals(relay.id));
      expect(new Set(links.map(({ direct }) => direct))).toEqual(new Set([false]));
      for (const { limits } of links) expect(limits.bytes).toBeGreaterThan(10n ** 9n);
    }
  },
);

it('is refused from a port that the relay does not take', async ({ expect, onTestFinished }) => {
  let takes = false;
  const relay = await startRelay(undefined, 0, () => takes);
  const dialer = await createLibp2p({
    transports: [webSockets()],
    connectionEncrypters: [noise()],
    streamMuxers: [yamux()],
    ...PATIENT,
  });
  onTestFinished(() => Promise.all([dialer.stop(), relay.close()]));
  const address = multiaddr(relay.addresses[0]);
  await expect(dialer.dial(address)).rejects.toThrow();
  takes = true;
  expect(String((await dialer.dial(address)).remotePeer)).toBe(relay.id);
});
