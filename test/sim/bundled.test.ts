import { describe, expect, it } from 'vitest';
import { runScenario } from '../../dist/index.js';
import { bundledFiles } from '../../sim/scenario/load.js';
import { hasGpu } from '../backends/has-gpu.js';
import { bundled, scenarioOf } from '../support/matches.js';
import { needs } from '../support/needs.js';

// On the wall clock, what a sampled match catches in time would depend on this machine's speed.
const virtual = { 'network.transport': 'virtual' };

// The largest run with modelled signatures, since only their figures are examined.
const MODELLED = { 'network.signatures': 'modelled' };
const CHEAPER = {
  arcade: { duration: 3 },
  architectures: MODELLED,
  armada: { ...MODELLED, peers: 50, duration: 25, 'network.sectors': 'on' },
  committee: MODELLED,
  theory: MODELLED,
};

const runs = new Map();
/** Each is played once, however many tests look at it. */
function played(name) {
  if (!runs.has(name)) runs.set(name, runScenario(bundled(name, { ...virtual, ...CHEAPER[name] })));
  return runs.get(name);
}

// An INI file has no expectations.
const names = [...bundledFiles()]
  .filter(([, file]) => file.endsWith('.yaml'))
  .map(([name]) => name);

it.each(names)('%s meets its expectations', async (name) => {
  const { expectations } = (await played(name)).result;
  expect(expectations).not.toHaveLength(0);
  expect(expectations.filter(({ met }) => !met)).toEqual([]);
});

describe('one seed', () => {
  const DIGEST = 'f33d41c1ce11d9bcfc4d17dce711a77fcbb2d67916f859001b64f64dc8bb2912';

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
    const real = await played(name);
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
