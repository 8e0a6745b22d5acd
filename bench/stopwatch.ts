import type { Observer } from '../backends/tray.js';
import type { Call } from './timing.js';

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/**
 * Times a call, less the writing of samples by a backend that it observes. No chunk is judged until
 * all are written, or a device could work while the clock stands.
 */
export class Stopwatch implements Observer {
  private readonly held: (() => void)[] = [];
  private excluded: Call = { wallMs: 0, cpuMs: 0 };

  async time<T>(work: () => T | Promise<T>): Promise<Call & { result: T }> {
    const excluded = (this.excluded = { wallMs: 0, cpuMs: 0 });
    const cpuBefore = cpuMs();
    const start = performance.now();
    const result = await work();
    const wallMs = performance.now() - start - excluded.wallMs;
    return { wallMs, cpuMs: Math.max(0, cpuMs() - cpuBefore - excluded.cpuMs), result };
  }

  writing<T>(work: () => T): T {
    const start = performance.now();
    const cpuBefore = cpuMs();
    const result = work();
    this.excluded.cpuMs += cpuMs() - cpuBefore;
    this.excluded.wallMs += performance.now() - start;
    return result;
  }

  written(chunks: number): Promise<void> {
    return new Promise((release) => {
      if (this.held.push(release) === chunks) for (const next of this.held.splice(0)) next();
    });
  }
}
