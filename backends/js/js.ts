import {
  CLEAN,
  emptyFinding,
  type Batch,
  type Finding,
  type Kernel,
} from '../../games/race/kernels/kernel.js';
import { KERNELS } from '../../games/race/kernels/registry.js';
import { batchFrom, planeOf, type Samples } from '../../games/race/kernels/encoded-batch.js';
import type { Backend } from '../backend.js';
import { merge } from '../findings.js';
import { fastReach } from './reach.js';
import { fastReplay } from './replay.js';
import { replayInJs } from './stepped.js';
import { fastThrust } from './thrust.js';
import { CHECKSUM, type Totals } from './totals.js';

// V8 inlines too few of the references' helpers, so these fast paths inline the common cases by
// hand.
const FAST_PATHS = new Map<Kernel, (batch: Batch, from: number, totals: Totals) => number>([
  [KERNELS.thrust, fastThrust],
  [KERNELS.reach, fastReach],
  [KERNELS.replay, fastReplay],
]);

/** Unusual samples come in groups, so the reference takes this many before the fast path resumes. */
const REFERENCE_SAMPLES = 8;
const totals: Totals = new Int32Array(CHECKSUM + 1);

export function judgeBatch(kernel: Kernel, batch: Batch): Finding {
  const fastPath = FAST_PATHS.get(kernel);
  if (!fastPath || batch.limits.scene) return kernel.judge(batch);
  const { limits, planes } = batch;
  const finding = emptyFinding();
  totals.fill(0);
  for (let lead = fastPath(batch, batch.lead, totals); lead < batch.length;) {
    const length = Math.min(lead + REFERENCE_SAMPLES, batch.length);
    merge(finding, kernel.judge({ limits, length, lead, planes }));
    lead = fastPath(batch, length, totals);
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
    replay: (segments) => new Promise((resolve) => resolve(replayInJs(segments))),
    close: () => Promise.resolve(),
  };
}
