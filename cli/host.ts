import { Command, InvalidArgumentError } from 'commander';
import { isIP } from 'node:net';
import { MAX_PEERS } from '../games/settings.js';
import { LOOPBACK } from '../net/libp2p/address.js';
import { plural } from '../report/figures.js';
import { Progress } from '../report/progress.js';
import { inert } from '../report/terminal.js';
import { loadScenario, type Loaded } from '../sim/scenario/load.js';
import type { Context } from './context.js';
import { deliverRun, outOption, runOutput, type DeliveryFlags } from './deliver-run.js';
import { EXIT } from './exit.js';
import type { ScenarioFlags } from './flags.js';
import { overridesOf, sayAssumed, seedOption, setOption, wholeNumber } from './flags.js';
import { relaunchIfNeeded } from './relaunch.js';

/** Whatever the file says of them, so that any scenario can be hosted. */
const REAL = [
  { flag: 'host', key: 'network.transport', value: 'libp2p' },
  { flag: 'host', key: 'network.signatures', value: 'real' },
];

interface Flags extends ScenarioFlags, DeliveryFlags {
  machines: number;
  listen?: { ip: string; port: number };
  patience: number;
}

export function command(): Command {
  return new Command('host')
    .description('have other machines play a scenario over libp2p, and merge their results')
    .argument('<scenario>', 'a file, or the name of a bundled one')
    .option('--machines <n>', 'how many share the peers', wholeNumber(1, MAX_PEERS.libp2p), 2)
    .option('--listen <ip[:port]>', `where the others reach it (default: ${LOOPBACK})`, ipAndPort)
    .option(
      '--patience <seconds>',
      'give up a machine that is silent so long',
      wholeNumber(1, 3600),
      30,
    )
    .addOption(setOption())
    .addOption(seedOption())
    .addOption(outOption())
    .option('--json', 'print one JSON document');
}

function ipAndPort(text: string): Flags['listen'] {
  const [, six, four, port = '0'] = /^(?:\[(.*)\]|([^:]*))(?::(\d{1,5}))?$/.exec(text) ?? [];
  const ip = six ?? four ?? text;
  if (isIP(ip) && !ip.includes('%') && Number(port) < 2 ** 16) return { ip, port: Number(port) };
  throw new InvalidArgumentError(
    'Give an IP address of this machine, as in 192.0.2.7 or 192.0.2.7:4001.',
  );
}

export async function action(context: Context, file: string, flags: Flags): Promise<number> {
  const { terminal, interruption } = context;
  const { out, machines, listen = { ip: LOOPBACK, port: 0 } } = flags;
  const loaded = loadScenario(file, [...REAL, ...overridesOf(flags)]);
  await checkHostable(loaded);
  const relaunched = await relaunchIfNeeded(context, [loaded.scenario], out !== undefined);
  if (relaunched !== undefined) return relaunched;
  sayAssumed(terminal, [loaded]);
  const output = runOutput(loaded, flags);
  const { hostMatch } = await import('../sim/hosting/host.js');
  const progress = new Progress(terminal.stderr);
  const say = (line: string): void => (progress.clear(), terminal.say(inert(line)));
  const played = await hostMatch(loaded.scenario, {
    ...listen,
    machines,
    patienceMs: 1000 * flags.patience,
    events: out !== undefined,
    signal: interruption(),
    onAddresses(addresses) {
      const expected = plural(Math.min(machines, loaded.scenario.peers), 'machine');
      say(`Waiting for ${expected} to run ${loaded.scenario.peers} peers. On each, run:`);
      for (const address of addresses) say(`  scrutineer join ${address}`);
      if (!flags.listen)
        terminal.note('only this machine can reach that address; for others, use --listen');
    },
    onNews: say,
    onNote: terminal.note,
    onWarning: (message) => (progress.clear(), terminal.warn(message)),
    onProgress: (...at) => progress.show(...at),
  }).finally(() => progress.clear());
  if (played) return deliverRun(terminal, played, output, flags);
  say('Stopped before the match began');
  return EXIT.interrupted;
}

async function checkHostable({ scenario, source }: Loaded): Promise<void> {
  if (scenario.network.transport === 'virtual')
    throw source.error(['network', 'transport'], 'a hosted match is played on libp2p');
  if (scenario.churn)
    throw source.error(
      ['churn'],
      'the machines of a hosted match keep their keys, so no newcomer can be admitted in advance; set this to off, or use `scrutineer run`',
    );
  const { sharesMemory } = await import('../sim/shards/split.js');
  if (!scenario.baselines.some((baseline) => sharesMemory(scenario, baseline))) return;
  throw source.error(
    ['baselines'],
    'an authoritative server that acquits needs its clients in its own process, and so does a baseline that steps collisions, wells or asteroids; leave it out, or use `scrutineer run`',
  );
}
