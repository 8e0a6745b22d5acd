import { program } from 'commander';
import { wholeNumber } from './flags.js';
import { fuzz } from './fuzz.js';

const { seed, inputs } = program
  .name('npm run fuzz --')
  .description(
    'Feeds damaged input to a live peer, and to the readers of proofs, podiums and scenarios.',
  )
  .option('--seed <n>', 'the seed', wholeNumber, 1)
  .option('--inputs <n>', 'how many inputs in all', wholeNumber, 50_000)
  .parse()
  .opts<{ seed: number; inputs: number }>();

for await (const report of fuzz(seed, inputs)) {
  const outcomes = Object.entries(report.outcomes).map(([outcome, count]) => `${count} ${outcome}`);
  console.log(
    `${report.target}: ${report.inputs} inputs (${outcomes.join(', ')}), the slowest ${report.slowestMs.toFixed(0)} ms`,
  );
  if (!report.failure) continue;
  console.log(
    `  ${report.failure}\n  repeat it: npm run fuzz -- --seed ${seed} --inputs ${inputs}`,
  );
  process.exitCode = 1;
}
