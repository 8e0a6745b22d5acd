import { Command } from 'commander';
import { Bar } from '../report/bar.js';
import { count } from '../report/figures.js';
import { asJson } from '../report/files.js';
import { note, warn } from '../report/terminal.js';
import { generate } from '../sim/play/generate.js';
import { loadScenario } from '../sim/scenario/load.js';
import { wrote } from './deliver.js';
import { EXIT } from './exit.js';
import { overridesOf, sayAssumed, seedOption, setOption, type ScenarioFlags } from './flags.js';
import { interruption } from './interrupt.js';
import { print } from './print.js';

export function generateCommand(): Command {
  return new Command('generate')
    .description("record a scenario's flights under clean/ and cheat/, with no network")
    .argument('<scenario>', 'a scenario file, or the name of a bundled one')
    .requiredOption('--out <dir>', 'the folder to write to')
    .addOption(setOption())
    .addOption(seedOption())
    .option('--json', 'print one JSON document')
    .action(run);
}

async function run(
  file: string,
  flags: ScenarioFlags & { out: string; json?: boolean },
): Promise<void> {
  const loaded = loadScenario(file, overridesOf(flags), 'flights');
  const { scenario } = loaded;
  sayAssumed([loaded]);
  const bar = new Bar(process.stderr);
  const generated = await generate(scenario, flags.out, {
    signal: interruption(),
    onNote: note,
    onWarning(message) {
      bar.clear();
      warn(message);
    },
    onProgress(share) {
      if (process.stderr.isTTY) bar.show(share, 'Flying');
    },
  }).finally(() => bar.clear());
  const { clean, cheat, samples, interrupted, folder } = generated;
  const flights = `${count(clean)} clean and ${count(cheat)} cheating flights, ${count(samples)} samples in all,`;
  await print(
    flags.json
      ? asJson({ format: 1, ...generated })
      : `${interrupted ? 'Stopped early. ' : ''}${wrote(flights, folder, flags.out)}\n`,
  );
  if (interrupted) process.exitCode = EXIT.interrupted;
}
