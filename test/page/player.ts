// The page's side of player.slow.test.ts: a program as a user would write it.
import { noise } from '@chainsafe/libp2p-noise';
import { yamux } from '@chainsafe/libp2p-yamux';
import { generateKeyPairFromSeed } from '@libp2p/crypto/keys';
import { gossipsub } from '@libp2p/gossipsub';
import { identify } from '@libp2p/identify';
import { webSockets } from '@libp2p/websockets';
import { multiaddr } from '@multiformats/multiaddr';
import { createLibp2p } from 'libp2p';
import hopper from 'scrutineer/hopper';
import { attach, indexedDbStore, verifyProof } from 'scrutineer/peer';

const PATIENCE_MS = 120_000;
const seen = { convicted: [], adapters: 0, submits: 0 };
let seat, match, store, device;

function watch(prototype, method, note) {
  const original = prototype[method];
  prototype[method] = function (...args) {
    const result = original.apply(this, args);
    note(result);
    return result;
  };
}
watch(GPU.prototype, 'requestAdapter', () => seen.adapters++);
watch(GPUAdapter.prototype, 'requestDevice', (opening) => (device = opening));
watch(GPUQueue.prototype, 'submit', () => seen.submits++);

/** Verifies while the script is still being run, and so before libsodium can have loaded. */
let tooEarly;
try {
  if (globalThis.earlyProof) verifyProof(globalThis.earlyProof);
} catch (error) {
  tooEarly = `${error.name}: ${error.message}`;
}

export async function connect(addresses) {
  const privateKey = await generateKeyPairFromSeed('Ed25519', new Uint8Array(32).fill(1));
  const node = await createLibp2p({
    privateKey,
    transports: [webSockets()],
    connectionEncrypters: [noise()],
    streamMuxers: [yamux()],
    connectionGater: { denyDialMultiaddr: () => false },
    // libp2p's own time-outs would take a busy machine for a dead one.
    connectionMonitor: { enabled: false },
    connectionManager: { dialTimeout: PATIENCE_MS, addressDialTimeout: PATIENCE_MS },
    services: { identify: identify({ timeout: PATIENCE_MS }), pubsub: gossipsub() },
  });
  for (const address of addresses) await node.dial(multiaddr(address));
  seat = { node, privateKey };
  return node.peerId.toString();
}

export async function play({ game, ...options }) {
  match = await attach({
    ...seat,
    game: game === 'hopper' ? hopper : game,
    store,
    lobbyTimeout: 200,
    onConviction: ({ player, proof }) => seen.convicted.push([player, verifyProof(proof).valid]),
    ...options,
  });
  const hand = {
    race: (tick) => match.input(tick, Uint8Array.of(12, 0, 0, tick % 3, 0)),
    hopper: (tick) => match.input(tick, new Uint8Array(0)),
    undefined: (tick) => match.move(tick, { position: [0, 0, 0] }),
  }[game];
  let tick = match.firstTick;
  const loop = setInterval(() => {
    while (tick <= match.dueTick) hand(tick++);
  }, 20);
  void match.finished.finally(() => clearInterval(loop));
  return match.firstTick;
}

export const status = () => ({ ...seen, tooEarly, backend: match?.backend });
export const finished = () => match.finished;
export const loseDevice = async () => (await device).destroy();
export const openStore = async (name) => void (store = await indexedDbStore(name));
export async function openStoreAndStall(name, ms) {
  const opening = openStore(name);
  for (const untilMs = performance.now() + ms; performance.now() < untilMs;);
  await opening;
}
export const onStore = (method, ...args) => store[method](...args);
