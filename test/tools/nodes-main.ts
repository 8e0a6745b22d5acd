// How many real libp2p nodes hold real time: under GossipSub as it comes, and as `run` plays them.
import { execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { nodeOptions, LIBP2P_TIMEOUT_MS } from '../../net/libp2p/node-options.js';
import { gossipsub } from '@libp2p/gossipsub';
import { identify } from '@libp2p/identify';
import { createLibp2p } from 'libp2p';
import { openBackend } from '../../backends/open.js';
import { gossipSubNetwork } from '../../net/libp2p/gossipsub-network.js';
import { participantsOf } from '../../sim/participants/participants.js';
import { play } from '../../sim/play/play.js';
import { runAt, runScenario, type Run } from '../../sim/play/run.js';
import { parseScenario } from '../../sim/scenario/load.js';
import type { Scenario } from '../../sim/scenario/schema.js';

const SIZES = [16, 20, 24, 28, 32, 48, 56, 64, 72, 80, 96, 128];
const DURATION_S = 10;
/** A match that falls behind may take minutes to end, and has failed already. */
const GIVE_UP_MS = 45_000;
/** Besides having no warning of slowness. */
const LEAST_TIMELY = 0.99;

/** With only the changes without which many nodes on one address have no mesh. */
const defaultGossipSub = gossipSubNetwork((key, isMember) =>
  createLibp2p({
    ...nodeOptions(key, isMember),
    services: {
      identify: identify({ timeout: LIBP2P_TIMEOUT_MS }),
      pubsub: gossipsub({ scoreParams: { IPColocationFactorWeight: 0 } }),
    },
  }),
);

async function underDefaults(scenario: Scenario, signal: AbortSignal): Promise<Run> {
  const [participants, backend] = [
    await participantsOf(scenario),
    await openBackend('auto', console.warn),
  ];
  // It gets a rehearsal too, of a size that it can hold.
  const rehearsal = parseScenario('{ peers: 8, duration: 2, game: { epoch: 0.25 } }', 'rehearsal');
  await play(await participantsOf(rehearsal.scenario), 'peers', {
    backends: [backend],
    network: defaultGossipSub,
  });
  const runner = {
    participants,
    backend: backend.name,
    processes: 1,
    play: () =>
      play(participants, 'peers', { backends: [backend], signal, network: defaultGossipSub }),
    close: () => backend.close(),
  };
  return (await runAt(() => Promise.resolve(runner), {})).run;
}

const CONTENDERS = {
  'default GossipSub': { from: 16, processes: 1, spread: 'relayed', play: underDefaults },
  'bundles, one process': { from: 48, processes: 1, spread: 'auto', play: undefined },
  'bundles, every core': {
    from: 64,
    processes: availableParallelism(),
    spread: 'auto',
    play: undefined,
  },
  'direct, every core': {
    from: 32,
    processes: availableParallelism(),
    spread: 'direct',
    play: undefined,
  },
};
type Contender = keyof typeof CONTENDERS;

/** Honest peers, and every other key at its default. */
async function trial(name: Contender, peers: number): Promise<string> {
  const { processes, spread, play } = CONTENDERS[name];
  const text = JSON.stringify({ peers, duration: DURATION_S, network: { processes, spread } });
  const { scenario } = parseScenario(text, 'nodes');
  const signal = AbortSignal.timeout(GIVE_UP_MS);
  const { result } = await (play?.(scenario, signal) ?? runScenario(scenario, { signal }));
  if (result.interrupted) return 'behind: it did not end in time';
  const { timely_share: timely, update_delay_p95_s: delay } = result.metrics;
  const held = result.warnings.length === 0 && timely! >= LEAST_TIMELY;
  return (
    `${held ? 'held' : 'behind'}: timers up to ${result.timing.clock_lag_s} s late, ` +
    `${(100 * timely!).toFixed(1)}% of ticks timely, 95% within ${delay} s`
  );
}

/** Each trial has a new process, so that none inherits another's heap or compiled code. */
function mostHeld(name: Contender): number {
  let most = 0;
  for (const peers of SIZES.filter((size) => size >= CONTENDERS[name].from)) {
    const args = [process.argv[1], name, String(peers)];
    const verdict = execFileSync(process.execPath, args, { encoding: 'utf8' }).trim();
    console.log(`${name}, ${peers} nodes, ${verdict}`);
    if (!verdict.startsWith('held')) break;
    most = peers;
  }
  return most;
}

const [name, peers] = process.argv.slice(2);
if (name) console.log(await trial(name as Contender, Number(peers)));
else {
  const names = Object.keys(CONTENDERS) as Contender[];
  const held = names.map(mostHeld);
  console.log(`\nNodes in real time, on ${availableParallelism()} cores:`);
  names.forEach((name, i) => {
    const ratio =
      i > 0 && held[0] * held[i] > 0 ? `, ${(held[i] / held[0]).toFixed(1)} times as many` : '';
    console.log(`  ${name}: ${held[i] || `fewer than ${CONTENDERS[name].from}`}${ratio}`);
  });
}
