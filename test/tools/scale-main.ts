// Plays one match at several sizes, each in a process of its own, and prints what it cost the nodes and us.
import { execFileSync } from 'node:child_process';
import { program } from 'commander';
import { heapFlagsFor } from '../../sim/play/footprint.js';
import type { Metrics } from '../../sim/score/metrics.js';
import { runScenario } from '../../sim/play/run.js';
import { loadScenario } from '../../sim/scenario/load.js';
import type { Scenario } from '../../sim/scenario/schema.js';

/** The side of the cube of arena that there is for each ship. */
const ROOM_M = 400;
const SHOWN: (keyof Metrics)[] = [
  'cheaters',
  'detection_rate',
  'liars',
  'liar_detection_rate',
  'false_convictions',
  'detection_p50_s',
  'timely_share',
  'bytes_per_peer_per_s',
  'proof_bytes_per_peer_per_s',
  'stolen_places',
  'podium_agreement',
  'lobby_bytes_per_peer',
  'busiest_node_bytes_per_s',
  'busiest_node_samples_per_s',
  'busiest_node_signatures_per_s',
];

const { peers, set, whole, here } = program
  .name('npm run bench:scale --')
  .description('Plays armada for 30 s at constant density, with ten cheaters, at each size.')
  .option('--peers <list>', 'the sizes', '300,1000,3000,10000')
  .option('--set <key=value...>', 'change the scenario', [])
  .option('--whole', 'play armada once, as it is')
  .option('--here', 'play the first size in this process')
  .parse()
  .opts<{ peers: string; set: string[]; whole?: boolean; here?: boolean }>();

function scenarioFor(size: string): Scenario {
  const side = Math.round(ROOM_M * Math.cbrt(Number(size)));
  const scaled = [
    `peers=${size}`,
    'duration=30',
    `physics.bounds=[${side},${side},${side}]`,
    'cheaters=[{count: 10, cheat: thrust-boost, factor: 1.2}]',
  ];
  const overrides = [...(whole ? [] : scaled), ...set].map((flag) => {
    const [, key, value] = /^([^=]*)=?(.*)$/.exec(flag)!;
    return { flag, key, value };
  });
  return loadScenario('armada', overrides).scenario;
}

async function measure(scenario: Scenario): Promise<void> {
  const cost = (): object => {
    const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
    return {
      wall_s: Math.round(performance.now() / 100) / 10,
      cpu_s: Math.round((userCPUTime + systemCPUTime) / 1e5) / 10,
      peak_mb: Math.round(maxRSS / 1024),
    };
  };
  let beforeBaselines: object | undefined;
  const onProgress = (architecture: string): void => {
    if (architecture !== 'peers') beforeBaselines ??= cost();
  };
  const { result } = await runScenario(scenario, { onProgress });
  const shown = ({ metrics }: { metrics: Metrics }): object =>
    Object.fromEntries(SHOWN.map((name) => [name, metrics[name]]));
  const baselines = Object.entries(result.baselines).map(([name, its]) => [name, shown(its)]);
  console.log(
    JSON.stringify({
      size: scenario.peers,
      backend: result.backend,
      threads: result.timing.threads,
      digest: result.digest,
      ...(beforeBaselines ?? cost()),
      peers: shown(result),
      ...(Object.fromEntries(baselines) as object),
    }),
  );
}

const sizes = whole ? ['0'] : peers.split(',');
if (here) await measure(scenarioFor(sizes[0]));
for (const size of here ? [] : sizes) {
  const flags = [...process.argv.slice(1), '--peers', size, '--here'];
  execFileSync(process.execPath, [...heapFlagsFor([scenarioFor(size)]), ...flags], {
    stdio: 'inherit',
  });
}
