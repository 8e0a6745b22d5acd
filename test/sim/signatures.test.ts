import { expect, it } from 'vitest';
import { runScenario } from '../../dist/index.js';
import { bundled, scenarioOf } from '../support/matches.js';

it.each(['demo', 'rogues', 'bad-network'])(
  'gives %s the same verdicts with modelled signatures, and says so',
  async (name) => {
    const play = (signatures) =>
      runScenario(
        bundled(name, { 'network.transport': 'virtual', 'network.signatures': signatures }),
      );
    const [real, modelled] = [await play('real'), await play('modelled')];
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
