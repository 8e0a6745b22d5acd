// Plays the tutorial's kart on four libp2p nodes, each with its own game loop. One player has changed
// its copy of the game, in a way that the lobby's trial run does not reach.
import { attach, verifyProof } from 'scrutineer'; // first: Node 20 needs it for libp2p
import { noise } from '@chainsafe/libp2p-noise';
import { yamux } from '@chainsafe/libp2p-yamux';
import { generateKeyPair } from '@libp2p/crypto/keys';
import { gossipsub } from '@libp2p/gossipsub';
import { identify } from '@libp2p/identify';
import { tcp } from '@libp2p/tcp';
import { createLibp2p } from 'libp2p';
import kart from './games/kart.mjs';

/** @param {string} name */
async function createDriver(name) {
  const privateKey = await generateKeyPair('Ed25519');
  const node = await createLibp2p({
    privateKey,
    addresses: { listen: ['/ip4/127.0.0.1/tcp/0'] },
    transports: [tcp()],
    connectionEncrypters: [noise()],
    streamMuxers: [yamux()],
    services: { identify: identify(), pubsub: gossipsub() },
  });
  return { name, node, privateKey };
}

// Your matchmaking: it introduces the players, and gives each the same list.
const drivers = await Promise.all(['red', 'green', 'blue', 'gold'].map(createDriver));
for (const [i, { node }] of drivers.entries())
  for (const other of drivers.slice(0, i)) await node.dial(other.node.getMultiaddrs());
const names = new Map(drivers.map(({ node, name }) => [node.peerId.toString(), name]));
const players = drivers.map(({ node }) => ({ id: node.peerId }));

/** What runs on one player's machine. @param {(typeof drivers)[number]} driver */
async function play({ name, node, privateKey }) {
  let cheatingAs = -1;
  /** @type {typeof kart} */
  const game = {
    ...kart,
    step(state, input, context) {
      if (context.player === cheatingAs && context.tick === 100) state.flags += 2;
      return kart.step(state, input, context);
    },
  };
  const positions = new Map();
  const match = await attach({
    node,
    privateKey,
    players,
    game,
    rules: { duration: 3, tickRate: 60, epoch: 0.5, updateRate: 20 },
    onMove: ({ player, position }) => positions.set(player, position),
    onConviction: ({ player, proof }) => report(player, proof),
  });

  let [tick, state] = [match.firstTick, match.state];
  const loop = setInterval(() => {
    while (tick <= match.dueTick) state = match.input(tick++, readControls(state));
  }, 1000 / 60);
  if (name === 'gold') cheatingAs = match.players.indexOf(node.peerId.toString());
  const { podium } = await match.finished.finally(() => clearInterval(loop));
  if (name === 'red')
    console.log(`red's podium: ${podium.map(({ player }) => names.get(player)).join(', ')}`);

  /** @param {string} player @param {import('scrutineer').ProofFile} proof */
  function report(player, proof) {
    const { valid } = verifyProof(proof, { game: kart });
    console.log(`${name} convicts ${names.get(player)} (valid: ${valid})`);
  }
}

/** Where a game would read its keyboard. @param {{ flags: number }} state */
function readControls({ flags }) {
  return Uint8Array.of(flags % 2 === 0 ? 1 : 0);
}

await Promise.all(drivers.map(play));
await Promise.all(drivers.map(({ node }) => node.stop()));
