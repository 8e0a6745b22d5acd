import {
  CLEAN,
  emptyFinding,
  type Batch,
  type Finding,
  type Kernel,
} from '../../games/race/kernels/kernel.js';
import { KERNELS } from '../../games/race/kernels/registry.js';
import { batchFrom, planeOf, type Samples } from '../../games/race/kernels/source.js';
import type { Backend } from '../backend.js';
import { merge } from '../findings.js';
import { reachRun } from './reach.js';
import { replayRun } from './replay.js';
import { thrustRun } from './thrust.js';
import { CHECKSUM, type Totals } from './totals.js';

// V8 inlines too few of the references' helpers, so these are their common cases, inlined by hand.
const RUNS = new Map<Kernel, (batch: Batch, from: number, totals: Totals) => number>([
  [KERNELS.thrust, thrustRun],
  [KERNELS.reach, reachRun],
  [KERNELS.replay, replayRun],
]);

/** What ends a run seldom comes alone, so the reference gets this many samples. */
const REFERENCE_SAMPLES = 8;
const totals: Totals = new Int32Array(CHECKSUM + 1);

export function judgeBatch(kernel: Kernel, batch: Batch): Finding {
  const run = RUNS.get(kernel);
  if (!run || batch.limits.scene) return kernel.judge(batch);
  const { limits, planes } = batch;
  const finding = emptyFinding();
  totals.fill(0);
  for (let lead = run(batch, batch.lead, totals); lead < batch.length;) {
    const length = Math.min(lead + REFERENCE_SAMPLES, batch.length);
    merge(finding, kernel.judge({ limits, length, lead, planes }));
    lead = run(batch, length, totals);
  }
  merge(finding, {
    firstBad: CLEAN,
    peaks: [totals[0], totals[1], totals[2]],
    checksum: totals[CHECKSUM],
  });
  return finding;
}

export function judgeInJs(kernels: readonly Kernel[], samples: Samples): Finding[] {
  const batch = batchFrom(samples);
  for (const { fields } of kernels) for (const field of fields) planeOf(batch, field);
  return kernels.map((kernel) => judgeBatch(kernel, batch));
}

export function openJs(): Backend {
  return {
    name: 'js',
    device: 'one CPU thread',
    judge: (kernels, batches) =>
      new Promise((resolve) => resolve(batches.map((batch) => judgeInJs(kernels, batch)))),
    close: () => Promise.resolve(),
  };
}
