import { Command } from 'commander';
import { Bar } from '../report/bar.js';
import { count } from '../report/figures.js';
import { asJson } from '../report/files.js';
import { generate } from '../sim/play/generate.js';
import { loadScenario } from '../sim/scenario/load.js';
import type { Context } from './context.js';
import { wrote } from './deliver.js';
import { EXIT } from './exit.js';
import { overridesOf, sayAssumed, seedOption, setOption, type ScenarioFlags } from './flags.js';

export function command(): Command {
  return new Command('generate')
    .description("record a scenario's flights under clean/ and cheat/, with no network")
    .argument('<scenario>', 'a scenario file, or the name of a bundled one')
    .requiredOption('--out <dir>', 'the folder to write to')
    .addOption(setOption())
    .addOption(seedOption())
    .option('--json', 'print one JSON document');
}

export async function action(
  { terminal, interruption }: Context,
  file: string,
  flags: ScenarioFlags & { out: string; json?: boolean },
): Promise<number> {
  const loaded = loadScenario(file, overridesOf(flags), 'flights');
  const { scenario } = loaded;
  sayAssumed(terminal, [loaded]);
  const bar = new Bar(terminal.stderr);
  const generated = await generate(scenario, flags.out, {
    signal: interruption(),
    onNote: terminal.note,
    onWarning(message) {
      bar.clear();
      terminal.warn(message);
    },
    onProgress(share) {
      if (terminal.stderr.isTTY) bar.show(share, 'Flying');
    },
  }).finally(() => bar.clear());
  const { clean, cheat, samples, interrupted, folder } = generated;
  const flights = `${count(clean)} clean and ${count(cheat)} cheating flights, ${count(samples)} samples in all,`;
  await terminal.print(
    flags.json
      ? asJson({ format: 1, ...generated })
      : `${interrupted ? 'Stopped early. ' : ''}${wrote(flights, folder, flags.out)}\n`,
  );
  return interrupted ? EXIT.interrupted : EXIT.fine;
}
