// A lie of your own: referees who vote truly, except on one peer against whom they bear a grudge.
import { loadScenario, runScenario } from 'scrutineer';

const VICTIM = 0;

/** @type {import('scrutineer').Lie} */
function grudge({ mover, truth }) {
  return mover === VICTIM ? 'violation' : truth;
}

const scenario = loadScenario({
  peers: 6,
  duration: '4 s',
  network: { transport: 'virtual', latency: '40 ms' },
  referees: { sample_rate: '100%' },
  corrupt_referees: [{ count: 3, lie: 'custom', name: 'grudge' }],
});
const { result } = await runScenario(scenario, { lies: { grudge } });

const { liars, liar_detection_rate } = result.metrics;
console.log(`liars: ${liars}, share convicted: ${liar_detection_rate}`);
console.log(`their victim is ${result.peers[VICTIM].standing}`);
