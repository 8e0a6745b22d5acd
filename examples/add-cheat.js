// A cheat of your own: an air brake that no ship has.
import { loadScenario, runScenario } from 'scrutineer';

/** @type {import('scrutineer').Cheat} */
function airBrake({ legal }) {
  const [x, y, z] = legal.velocity;
  return Math.hypot(x, y, z) > 15 ? { velocity: [0.9 * x, 0.9 * y, 0.9 * z] } : undefined;
}

const scenario = loadScenario({
  peers: 6,
  duration: '6 s',
  network: { transport: 'virtual', latency: '40 ms' },
  referees: { sample_rate: '100%' },
  cheaters: [{ count: 2, cheat: 'custom', name: 'air-brake' }],
});
const { result } = await runScenario(scenario, { cheats: { 'air-brake': airBrake } });

for (const { cheat, cheated_at_s, standing } of result.peers)
  if (cheat) console.log(`${cheat} from ${cheated_at_s} s: ${standing}`);
console.log(`detection rate: ${result.metrics.detection_rate}`);
