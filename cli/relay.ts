import { once } from 'node:events';
import { Command } from 'commander';
import { RELAY_LIMITS, startRelay } from '../net/libp2p/relay.js';
import { asJson } from '../report/files.js';
import type { Context } from './context.js';
import { EXIT } from './exit.js';
import { listenOption, portOption, type ServingFlags } from './serving.js';

export function command(): Command {
  return new Command('relay')
    .description('run a libp2p relay, through which browsers find each other')
    .addOption(portOption('the relay'))
    .addOption(listenOption('the relay'))
    .option('--json', 'print one JSON document');
}

export async function action(
  { terminal, interruption }: Context,
  { port, listen, json }: ServingFlags & { json?: boolean },
): Promise<number> {
  const signal = interruption();
  const relay = await startRelay(listen, port);
  try {
    const { addresses } = relay;
    await terminal.print(json ? asJson({ format: 1, addresses }) : `${addresses.join('\n')}\n`);
    const { connections, gibibytes, hours } = RELAY_LIMITS;
    terminal.say(
      `It relays for anyone who can reach it: up to ${connections} peers, and ${gibibytes} GiB or ${hours} hours a connection. Ctrl-C stops it.`,
    );
    if (!signal.aborted) await once(signal, 'abort');
    return EXIT.fine;
  } finally {
    await relay.close();
  }
}
