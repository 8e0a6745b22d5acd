// The entry point of a GpuProcess.
import { STOP_SIGNALS } from '../../io/stop-signals.js';
import type { Scenario } from '../../sim/scenario/schema.js';
import type { GpuReply } from './gpu-process.js';
import { playHere } from './play-here.js';

const reply = (message: GpuReply): void => void process.send!(message, () => undefined);

process.on('message', (scenario: Scenario) => {
  playHere(scenario).then(reply, (bug: unknown) => reply({ bug }));
});
// A job scheduler signals every process. Only the sweep reacts, so that a stop does not look like a crash.
for (const signal of STOP_SIGNALS) process.on(signal, () => undefined);
process.on('disconnect', () => process.exit());
if (!process.connected) process.exit();
