import { once } from 'node:events';
import { Command } from 'commander';
import { asJson } from '../report/files.js';
import { ReplaySource } from '../viewer/replay/source.js';
import { serve } from '../viewer/server/serve.js';
import type { Context } from './context.js';
import { EXIT } from './exit.js';
import { listenOption, portOption, type ServingFlags } from './serving.js';

interface Flags extends ServingFlags {
  json?: boolean;
}

export function command(): Command {
  return new Command('view')
    .description('replay a recorded run in the browser')
    .argument('<dir>', 'a folder that `run --record --out` wrote')
    .addOption(portOption())
    .addOption(listenOption())
    .option('--json', 'print one JSON document');
}

export async function action(
  { terminal, interruption }: Context,
  folder: string,
  { port = 0, listen, json }: Flags,
): Promise<number> {
  const source = new ReplaySource(folder);
  if (source.superseded)
    terminal.warn(
      'this recording is of an earlier run than the result beside it, and its proofs are gone',
    );
  const signal = interruption();
  const serving = await serve(source, { port, ip: listen });
  try {
    await terminal.print(json ? asJson({ format: 1, url: serving.url }) : `${serving.url}\n`);
    terminal.say('Open that address in a browser. Ctrl-C stops the viewer.');
    if (!signal.aborted) await once(signal, 'abort');
    return EXIT.fine;
  } finally {
    await serving.close();
  }
}
