import { describe, expect, it } from 'vitest';
import { runScenario } from '../../dist/index.js';
import { hasGpu } from '../backends/has-gpu.js';
import { bundled, scenarioOf } from '../support/matches.js';
import { needs } from '../support/needs.js';

const virtual = { 'network.transport': 'virtual' };
const MODELLED = { 'network.signatures': 'modelled' };

describe('one seed', () => {
  const DIGEST = '8ed7af5b956b564b113d25fc8b914b4af139accd9d71b3f672b02724fe148895';

  it.for(['js', 'simd', 'gpu'])('gives one digest on %s', async (backend, context) => {
    needs(context, backend !== 'gpu' || (await hasGpu()), 'a WebGPU adapter');
    const { result } = await runScenario(
      bundled('demo', { ...virtual, 'referees.backend': backend }),
    );
    expect(result).toMatchObject({ backend, digest: DIGEST, warnings: [] });
  });

  it('is all that decides it', async () => {
    const { result } = await runScenario(bundled('demo', { ...virtual, seed: 2 }));
    expect(result.digest).not.toBe(DIGEST);
  });
});

it.each(['demo', 'rogues', 'bad-network'])(
  'gives %s the same verdicts with modelled signatures, and says so',
  async (name) => {
    const real = await runScenario(bundled(name, virtual));
    const modelled = await runScenario(bundled(name, { ...virtual, ...MODELLED }));
    expect(modelled.result.peers).toEqual(real.result.peers);
    expect(modelled.result.metrics).toEqual(real.result.metrics);
    expect(modelled.result.warnings).toEqual([expect.stringContaining('signatures are modelled')]);
    expect([real.proofs.length > 0, modelled.proofs]).toEqual([true, []]);
  },
);

it('has real peers make real signatures', () => {
  expect(() => scenarioOf({ network: { transport: 'libp2p', signatures: 'modelled' } })).toThrow(
    'network.signatures',
  );
});
