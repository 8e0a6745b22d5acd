// What the supervisor's child runs.
import { interruption } from './interrupt.js';
import { main, reportError } from './program.js';
import { followSupervisor, relaunch } from './supervisor.js';
import { Terminal } from './terminal.js';

const terminal = new Terminal(process.stdout, process.stderr);

followSupervisor();
process.on('uncaughtException', (error) => process.exit(reportError(terminal, error)));
// A reader such as `head` may leave early, or the terminal may close. The work goes on, and is saved.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

process.exitCode = await main(process.argv.slice(2), { terminal, interruption, relaunch });
