import { program } from 'commander';
import { stringify } from 'yaml';
import { openBackend } from '../../backends/open.js';
import { wholeNumber } from './flags.js';
import { randomModuleScenario, randomScenario } from './random-scenario.js';
import { soakOnce } from './soak.js';

const {
  seed: first,
  runs,
  sectors,
  churn,
  module,
  show,
} = program
  .name('npm run soak --')
  .description('Plays random hostile scenarios, and holds each to the promises.')
  .option('--seed <n>', 'the first seed', wholeNumber, 1)
  .option('--runs <n>', 'how many seeds', wholeNumber, 200)
  .option('--sectors', 'turn sectors on in every run, and not only in some')
  .option('--churn', 'have players join and leave in every run, and not only in some')
  .option('--module', 'play a game from a module, and not the race')
  .option('--show', "print the first seed's scenario, and stop")
  .parse()
  .opts<{
    seed: number;
    runs: number;
    sectors?: boolean;
    churn?: boolean;
    module?: boolean;
    show?: boolean;
  }>();

const scenarioOf = module ? randomModuleScenario : randomScenario;

async function soak(): Promise<void> {
  const backend = await openBackend('simd', console.error);
  const struck = new Map<string, number>();
  let [failed, convictions] = [0, 0];
  for (let seed = first; seed < first + runs; seed++) {
    const trial = await soakOnce(scenarioOf(seed, sectors, churn), backend).catch(
      (error: Error) => ({
        breaches: [`${error.stack}`],
        struck: [],
        convictions: 0,
      }),
    );
    convictions += trial.convictions;
    for (const what of trial.struck) struck.set(what, (struck.get(what) ?? 0) + 1);
    if (process.stderr.isTTY) process.stderr.write(`${seed - first + 1} of ${runs}\r`);
    if (trial.breaches.length === 0) continue;
    failed++;
    console.log(
      `seed ${seed}: ${trial.breaches.join('; ')}\n  repeat it: npm run soak -- --seed ${seed} --runs 1${sectors ? ' --sectors' : ''}${churn ? ' --churn' : ''}${module ? ' --module' : ''}`,
    );
  }
  const coverage = [...struck].sort().map(([what, times]) => `${what} ${times}`);
  console.log(`Runs that had each: ${coverage.join(', ')}`);
  console.log(`${runs} runs, ${convictions} peers convicted, ${failed} runs broke a promise`);
  process.exitCode = failed > 0 ? 1 : 0;
}

if (show)
  console.log(stringify(scenarioOf(first, sectors, churn), { aliasDuplicateObjects: false }));
else await soak();
