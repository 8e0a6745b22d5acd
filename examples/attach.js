// Referees another game: a top-down runner with a speed limit. Four players each have their own
// libp2p node and game loop, and share nothing but addresses. One of them speeds.
import { attach, loadKernel, verifyProof } from 'scrutineer'; // first: Node 20 needs it for libp2p
import { fileURLToPath } from 'node:url';
import { noise } from '@chainsafe/libp2p-noise';
import { yamux } from '@chainsafe/libp2p-yamux';
import { generateKeyPair } from '@libp2p/crypto/keys';
import { gossipsub } from '@libp2p/gossipsub';
import { identify } from '@libp2p/identify';
import { tcp } from '@libp2p/tcp';
import { createLibp2p } from 'libp2p';

const TICK_RATE = 20;
const SPEED_LIMIT = 8; // m/s
const module = fileURLToPath(new URL('kernels/speed-limit.js', import.meta.url));
const kernels = [await loadKernel(module)];

/** @type {import('scrutineer').MatchRules} */
const rules = {
  duration: 3,
  tickRate: TICK_RATE,
  epoch: 0.5,
  updateRate: 10,
  sampleRate: 1,
  kernels: [{ module, options: { speed: SPEED_LIMIT } }],
};

/** @param {string} name @param {number} lane */
async function createRunner(name, lane) {
  const privateKey = await generateKeyPair('Ed25519');
  const node = await createLibp2p({
    privateKey,
    addresses: { listen: ['/ip4/127.0.0.1/tcp/0'] },
    transports: [tcp()],
    connectionEncrypters: [noise()],
    streamMuxers: [yamux()],
    services: { identify: identify(), pubsub: gossipsub() },
  });
  return { name, lane, node, privateKey };
}

// Your matchmaking: it introduces the players, and gives each the same list and rules.
const runners = await Promise.all(['red', 'green', 'blue', 'gold'].map(createRunner));
for (const [i, { node }] of runners.entries())
  for (const other of runners.slice(0, i)) await node.dial(other.node.getMultiaddrs());
const names = new Map(runners.map(({ node, name }) => [node.peerId.toString(), name]));
/** @type {import('scrutineer').Player[]} */
const players = runners.map(({ node, lane }) => ({
  id: node.peerId,
  start: { position: [0, lane, 0] },
}));

/** What runs on one player's machine. @param {(typeof runners)[number]} runner */
async function play({ name, lane, node, privateKey }) {
  const seen = new Map();
  const match = await attach({
    node,
    privateKey,
    players,
    rules,
    onMove: ({ player, state }) => seen.set(names.get(player), state.position),
    onSuspicion: ({ player, reason }) =>
      console.log(`${name} suspects ${names.get(player)}: ${reason}`),
    onConviction({ player, proof }) {
      const { valid } = verifyProof(proof, { kernels });
      console.log(`${name} convicts ${names.get(player)} at tick ${proof.tick} (valid: ${valid})`);
      if (name === 'red') console.log(proof.detail);
    },
  });

  // A fixed-step game loop. If it runs late it catches up, and skips no tick.
  let [tick, x] = [0, 0];
  const loop = setInterval(() => {
    while (tick < match.dueTick) {
      tick++;
      const speeding = name === 'gold' && tick > TICK_RATE;
      x += (speeding ? 1.25 * SPEED_LIMIT : SPEED_LIMIT) / TICK_RATE;
      match.move(tick, { position: [x, lane, 0] });
    }
  }, 1000 / TICK_RATE);
  await match.finished.finally(() => clearInterval(loop));
  if (name === 'red') console.log(`red last saw green at ${seen.get('green')}`);
}

await Promise.all(runners.map(play));
await Promise.all(runners.map(({ node }) => node.stop()));
