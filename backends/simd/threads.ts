import { packageFile } from '../../io/package-file.js';
import type { Compiled, Task } from './module.js';

/** A smaller task finishes before another thread could be woken for it. */
const LEAST_TASK_WORDS = 1 << 18;

export interface Threads {
  /** `words` is how much the task reads. */
  run(task: Task, words: number): Promise<void>;
  close(): Promise<void>;
}

/** Worker threads that share the module's memory, so that only addresses are sent to them. */
export async function startThreads(compiled: Compiled, count: number): Promise<Threads> {
  const { Piscina } = await import('piscina');
  const pool = new Piscina<Task, void>({
    filename: packageFile('dist', 'backends', 'simd', 'worker.js'),
    workerData: compiled,
    minThreads: count,
    maxThreads: count,
    recordTiming: false,
    execArgv: [],
  });
  // A thread that dies also rejects its tasks, which is how the caller learns of it.
  pool.on('error', () => undefined);
  return {
    async run(task, words) {
      const wanted = Math.floor(words / LEAST_TASK_WORDS);
      const runs = Array.from({ length: Math.max(1, Math.min(count, wanted)) }, () =>
        pool.run(task),
      );
      await Promise.allSettled(runs);
      await Promise.all(runs);
    },
    close: () => pool.destroy(),
  };
}
