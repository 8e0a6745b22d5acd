import { openBackend } from '../../backends/open.js';
// The built library, as the test runner's way with imports makes a match far slower.
import { runScenario } from '../../dist/index.js';
import { baselineOf } from '../../sim/baselines/architectures.js';
import { participantsOf, matchOf } from '../../sim/participants/participants.js';
import { WorldStepper } from '../../sim/play/world-stepper.js';
import { play } from '../../sim/play/play.js';
import { resultOf } from '../../sim/score/result.js';

import { loadScenario, parseScenario } from '../../sim/scenario/load.js';

/** A scenario from an object. Unless it says otherwise it is small, virtual and fully audited. */
export function scenarioOf({ network = {}, referees = {}, ...rest } = {}) {
  const data = {
    peers: 10,
    duration: 10,
    ...rest,
    network: { transport: 'virtual', latency: '40 ms', ...network },
    referees: { sample_rate: 1, ...referees },
  };
  return parseScenario(JSON.stringify(data), 'test.yaml').scenario;
}

export function bundled(name, set = {}) {
  const overrides = Object.entries(set).map(([key, value]) => ({
    flag: key,
    key,
    value: JSON.stringify(value),
  }));
  return loadScenario(name, overrides).scenario;
}

export async function run(scenario) {
  const { result, podium, ...rest } = await runScenario(scenarioOf(scenario), { events: true });
  return { ...result, ...rest, podiumFile: podium };
}

/** Plays with `wrap` around each peer, and keeps every note. */
export async function stage(scenario, wrap = undefined, architecture = 'peers') {
  const backend = await openBackend('simd', console.warn);
  const notes = [];
  const observe = (node, note, atMs) => notes.push({ node, atMs, ...note });
  const participants = await participantsOf(scenarioOf(scenario));
  const match = baselineOf(architecture)?.simulates ? matchOf(participants) : undefined;
  const world = match?.game.surroundings && (await WorldStepper.open(match));
  const played = await play(participants, architecture, {
    backends: [backend],
    wrap,
    observe,
    world,
  });
  await world?.close();
  return { ...played, ...resultOf(played).result, notes };
}

export const indicesOf = (peers, test) => [...peers.keys()].filter((index) => test(peers[index]));
export const convicted = ({ peers }) => indicesOf(peers, (peer) => peer.convicted_by > 0);
export const withRole = ({ peers }, role) => indicesOf(peers, (peer) => peer.role === role);
export const totalOf = (traffic) => Object.values(traffic).reduce((sum, bytes) => sum + bytes);
export const kindsIn = (traffic) => Object.keys(traffic).filter((kind) => traffic[kind] > 0);
