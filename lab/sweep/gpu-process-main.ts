// What a GpuProcess runs.
import { STOP_SIGNALS } from '../../io/stop-signals.js';
import type { Scenario } from '../../sim/scenario/schema.js';
import type { GpuReply } from './gpu-process.js';
import { playHere } from './play-here.js';

const reply = (message: GpuReply): void => void process.send!(message, () => undefined);

process.on('message', (scenario: Scenario) => {
  playHere(scenario).then(reply, (bug: unknown) => reply({ bug }));
});
// A job's manager signals every process, and it is for the sweep to say that it was stopped.
for (const signal of STOP_SIGNALS) process.on(signal, () => undefined);
process.on('disconnect', () => process.exit());
if (!process.connected) process.exit();
