// Plays a bundled scenario, and then one of its own, which it stops early.
import { loadScenario, runScenario } from 'scrutineer';

const { result } = await runScenario(loadScenario('framing', { duration: '3 s' }));
const { liars, liar_detection_rate, false_convictions } = result.metrics;
console.log(`liars: ${liars}, share convicted: ${liar_detection_rate}`);
console.log(`innocent peers convicted: ${false_convictions}`);

const long = loadScenario({ peers: 4, duration: '1 h', network: { transport: 'virtual' } });
const stop = new AbortController();
const partial = await runScenario(long, {
  signal: stop.signal,
  onProgress(_, share) {
    if (share > 0.001) stop.abort();
  },
});
console.log(`interrupted: ${partial.result.interrupted}`);
