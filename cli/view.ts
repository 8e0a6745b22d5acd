import { once } from 'node:events';
import { Command } from 'commander';
import { asJson } from '../report/files.js';
import { ReplaySource } from '../viewer/replay/source.js';
import { serve } from '../viewer/server/serve.js';
import { interruptible } from './interrupt.js';
import { listenOption, portOption, type ServingFlags } from './serving.js';

interface Flags extends ServingFlags {
  json?: boolean;
}

export function viewCommand(): Command {
  return new Command('view')
    .description('replay a recorded run in the browser')
    .argument('<dir>', 'a folder that `run --record --out` wrote')
    .addOption(portOption())
    .addOption(listenOption())
    .option('--json', 'print one JSON document')
    .action(view);
}

async function view(folder: string, { port = 0, listen, json }: Flags): Promise<void> {
  const source = new ReplaySource(folder);
  await interruptible(async (signal) => {
    const serving = await serve(source, { port, ip: listen });
    process.stdout.write(json ? asJson({ format: 1, url: serving.url }) : `${serving.url}\n`);
    console.error('Open that address in a browser. Ctrl-C stops the viewer.');
    if (!signal.aborted) await once(signal, 'abort');
    await serving.close();
  });
}
