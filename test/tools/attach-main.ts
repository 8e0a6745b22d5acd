// Eight hopper players under `attach`, on nodes with default settings. Prints what each writes to its sockets.
import { attach } from '../../index.js';
import { subscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { noise } from '@chainsafe/libp2p-noise';
import { yamux } from '@chainsafe/libp2p-yamux';
import { generateKeyPair } from '@libp2p/crypto/keys';
import { gossipsub } from '@libp2p/gossipsub';
import { identify } from '@libp2p/identify';
import { tcp } from '@libp2p/tcp';
import { createLibp2p } from 'libp2p';
import hopper from '../../games/hopper/hopper.js';

const PLAYERS = 8;
const rules = { duration: 20, tickRate: 60, updateRate: 20 };

const sockets: Socket[] = [];
for (const channel of ['net.client.socket', 'net.server.socket'])
  subscribe(channel, (message) => sockets.push((message as { socket: Socket }).socket));
const written = (): number => sockets.reduce((sum, { bytesWritten }) => sum + bytesWritten, 0);

const seats = [];
for (let i = 0; i < PLAYERS; i++) {
  const privateKey = await generateKeyPair('Ed25519');
  const node = await createLibp2p({
    privateKey,
    addresses: { listen: ['/ip4/127.0.0.1/tcp/0'] },
    transports: [tcp()],
    connectionEncrypters: [noise()],
    streamMuxers: [yamux()],
    services: { identify: identify(), pubsub: gossipsub() },
  });
  for (const other of seats) await node.dial(other.node.getMultiaddrs());
  seats.push({ node, privateKey });
  // A node admits five connections a second from one address.
  await sleep(250);
}

const players = seats.map(({ node }) => ({ id: node.peerId }));
let moves = 0;
const onMove = (): number => moves++;
const matches = await Promise.all(
  seats.map((seat) => attach({ ...seat, players, game: hopper, rules, onMove })),
);
const before = written();
await Promise.all(
  matches.map((match, i) => {
    const player = match.players.indexOf(players[i].id.toString());
    const context = { player, options: {}, tickRate: rules.tickRate, random: Math.random };
    let tick = match.firstTick;
    const loop = setInterval(() => {
      for (; tick <= match.dueTick; tick++)
        match.input(tick, hopper.bot!(match.state, { ...context, tick }));
    }, 1000 / rules.tickRate);
    return match.finished.finally(() => clearInterval(loop));
  }),
);
const perPlayer = (written() - before) / PLAYERS / rules.duration;
const due = PLAYERS * (PLAYERS - 1) * rules.duration * rules.updateRate;
console.log(
  `each player wrote ${(perPlayer / 1000).toFixed(1)} kB to TCP for each second of play, and was shown ${((100 * moves) / due).toFixed(1)}% of the updates`,
);
await Promise.all(seats.map(({ node }) => Promise.resolve(node.stop())));
