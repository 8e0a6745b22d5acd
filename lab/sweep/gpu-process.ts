// On NVIDIA's driver, a worker thread that has loaded Dawn often crashes its whole process as it
// ends. So a thread hands each trial that needs the GPU to a process of its own.
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { packageFile } from '../../io/package-file.js';
import { heapLimitMib } from '../../sim/play/footprint.js';
import { backendsIn } from '../../sim/scenario/backend.js';
import type { Scenario } from '../../sim/scenario/schema.js';
import type { TrialReply } from './trial.js';

export type GpuReply = TrialReply | { bug: unknown };

export function usesGpu(scenario: Scenario): boolean {
  const backend = scenario.physics?.backend;
  const stages = typeof backend === 'object' ? Object.values(backend) : [backend];
  return [...backendsIn(scenario), ...stages].includes('gpu');
}

/** A child process that plays trials, and exits with the thread that started it. */
export class GpuProcess {
  alive = true;
  private readonly child: ChildProcess;
  private readonly ended: Promise<TrialReply>;

  constructor() {
    this.child = fork(packageFile('dist', 'lab', 'sweep', 'gpu-process-main.js'), {
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      execArgv: [`--max-old-space-size=${heapLimitMib()}`],
      // Detached from the terminal, or Ctrl-C would look like a crash.
      detached: process.platform !== 'win32',
    });
    this.ended = new Promise<string>((resolve) => {
      this.child.on('exit', (code, signal) => resolve(signal ?? `exit code ${code}`));
      this.child.on('error', ({ message }) => resolve(message));
    }).then((how) => {
      this.alive = false;
      return { problem: `a run on the GPU ended early (${how}); use fewer workers, or simd` };
    });
  }

  /** Only one call may be pending. */
  async play(scenario: Scenario): Promise<TrialReply> {
    // Sending fails only if the process has ended, and `ended` reports that.
    this.child.send(scenario, () => undefined);
    const replied = once(this.child, 'message').then(([reply]) => reply as GpuReply);
    const reply = await Promise.race([this.ended, replied]);
    if ('bug' in reply) throw reply.bug;
    return reply;
  }
}
