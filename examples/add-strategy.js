// A strategy of your own: a cheater who hops once, and shows that epoch to nobody until play has ended.
import { loadScenario, runScenario } from 'scrutineer';

const [HOP_EPOCH, END] = [2, 6];

/** @type {import('scrutineer').Strategy} */
function secretive({ peer, author, epoch, time }) {
  return author === peer && epoch === HOP_EPOCH && time < END ? { delay: END - time } : undefined;
}

const scenario = loadScenario({
  peers: 6,
  duration: END,
  network: { transport: 'virtual', latency: '40 ms' },
  cheaters: [{ cheat: 'teleport', start: HOP_EPOCH + 0.5, every: 'once', strategy: 'secretive' }],
});
const { result } = await runScenario(scenario, { strategies: { secretive } });

const { detection_rate, detection_p50_s } = result.metrics;
console.log(`detection rate: ${detection_rate}, after ${detection_p50_s?.toFixed(1)} s`);
