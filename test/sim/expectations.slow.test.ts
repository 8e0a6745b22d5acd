import { expect, it } from 'vitest';
import { runScenario } from '../../dist/index.js';
import { bundledFiles } from '../../sim/scenario/load.js';
import { bundled } from '../support/matches.js';

// On the wall clock, what a sampled match catches in time would depend on this machine's speed.
const virtual = { 'network.transport': 'virtual' };

// The largest run with modelled signatures, since only their figures are examined.
const MODELLED = { 'network.signatures': 'modelled' };
const CHEAPER = {
  arcade: { duration: 3 },
  architectures: MODELLED,
  armada: { ...MODELLED, peers: 50, duration: 25, 'network.sectors': 'on' },
  churn: { ...MODELLED, 'game.tick_rate': 10 },
  committee: MODELLED,
  theory: MODELLED,
};

// An INI file has no expectations.
const names = [...bundledFiles()]
  .filter(([, file]) => file.endsWith('.yaml'))
  .map(([name]) => name);

it.each(names)('%s meets its expectations', async (name) => {
  const { result } = await runScenario(bundled(name, { ...virtual, ...CHEAPER[name] }));
  expect(result.expectations).not.toHaveLength(0);
  expect(result.expectations.filter(({ met }) => !met)).toEqual([]);
});
