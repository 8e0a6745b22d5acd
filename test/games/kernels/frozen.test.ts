// Proofs of format 1 are judged by these reference kernels, and their votes hold the checksums. So a
// kernel that must change needs a new version, and the old one moves to embed/format-1.
import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { batchOf } from '../../../games/race/kernels/kernel.js';
import { KERNELS } from '../../../games/race/kernels/registry.js';
import { packControls } from '../../../games/race/physics/ship.js';
import { junk, withJunkScene } from '../../backends/batches.js';
import { fly, limitsFor } from '../../support/flying.js';

const WORLDS = [{}, { tickRate: 240, drag: 0.3 }, { tickRate: 10, bounds: [50, 50, 50] }];

/** Format 1 had no cap on cited ships, and so no passage with the crowd that marks one. */
function amongBodies(batch, seed) {
  const among = withJunkScene(batch, seed);
  for (const passage of among.limits.scene.passages) passage.crowd ||= 1;
  return among;
}

const batches = WORLDS.map((world) => limitsFor(world)).flatMap((limits) =>
  Array.from({ length: 40 }, (_, seed) => {
    const controls = (tick) => packControls({ main: seed % 33, up: tick % 33, left: seed >> 1 });
    const alone = [batchOf(limits, fly(limits, 200, controls)), junk(limits, 4, 2, seed)];
    return [...alone, ...alone.map((batch) => amongBodies(batch, seed))];
  }).flat(),
);

it.each([
  ['thrust', '92cac6c9e03fb636'],
  ['reach', '0c4d787dee2f08e3'],
  ['replay', '1e29388994ab6899'],
  ['contact', '30d48a73c03cd34e'],
])('%s finds what it found in release 0.1.0', (name, digest) => {
  const findings = batches.map((batch) => {
    const { firstBad, peaks, checksum } = KERNELS[name].judge(batch);
    return [firstBad, ...peaks, checksum];
  });
  expect(createHash('sha256').update(findings.join()).digest('hex').slice(0, 16)).toBe(digest);
});
