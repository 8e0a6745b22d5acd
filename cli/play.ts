import { once } from 'node:events';
import { Command } from 'commander';
import { asJson } from '../report/files.js';
import { serveGame } from '../viewer/server/game.js';
import type { Context } from './context.js';
import { EXIT } from './exit.js';
import { wholeNumber } from './flags.js';
import { isLocal, ONLY_HERE, qrCodeOf } from './phones.js';
import { listenOption, portOption, type ServingFlags } from './serving.js';

/** They all run on the main thread of the host's tab, and the work grows with their square. */
const MOST_BOTS = 5;

interface Flags extends ServingFlags {
  bots: number;
  json?: boolean;
}

export function command(): Command {
  return new Command('play')
    .description('serve a game in which browser tabs play, and referee each other')
    .option(
      '--bots <n>',
      'how many bots play beside the first person; each later person replaces one',
      wholeNumber(0, MOST_BOTS),
      3,
    )
    .addOption(portOption('the game'))
    .addOption(listenOption('the game'))
    .option('--json', 'print one JSON document');
}

export async function action(
  { terminal, interruption }: Context,
  { port = 0, listen, bots, json }: Flags,
): Promise<number> {
  const signal = interruption();
  const serving = await serveGame({ port, ip: listen }, bots);
  try {
    const { url } = serving;
    await terminal.print(json ? asJson({ format: 1, url }) : `${url}\n`);
    terminal.say(isLocal(url) ? ONLY_HERE : await qrCodeOf(url, terminal));
    terminal.say('Each tab that opens it is a player. Ctrl-C stops new ones from coming.');
    if (!signal.aborted) await once(signal, 'abort');
    return EXIT.fine;
  } finally {
    await serving.close();
  }
}
