// The page's side of judging.slow.test.ts.
import fc from 'fast-check';
import { openGpu } from '../../backends/gpu/gpu.js';
import { selfTested } from '../../backends/self-test.js';
import { complianceCases } from '../backends/compliance-cases.js';
import { findings } from './vectors.js';

export * from './vectors.js';

fc.configureGlobal({ seed: 2009 });

const opened = {};
const openOnce = async () => (opened.backend ??= await selfTested(await openGpu()));

export const gpuFindings = async () => findings(await openOnce());

/** Runs one case on the page's GPU, and gives its assertions, for the runner to make. */
export async function comply(wanted, share) {
  const [cases, assertions] = [new Map(), []];
  const it = (name, run) => cases.set(name, run);
  it.each = (rows) => (name, run) =>
    rows.forEach((row) => it(name.replace('%s', row[0]), () => run(...row)));
  const plain = (value) => (value instanceof Set ? [...value].sort() : value);
  const expect = (actual) =>
    new Proxy(
      {},
      { get: (_, matcher) => (due) => assertions.push([plain(actual), matcher, plain(due)]) },
    );
  complianceCases({ describe: (_, declare) => declare(), it, expect }, opened, 'gpu', share);
  await openOnce();
  await cases.get(wanted)();
  return JSON.stringify(assertions);
}
