import { EventQueue, type EventTask } from '../event-queue.js';

/** A timer that is not throttled rings within this. */
const OVERDUE_MS = 4;

/** An event queue that runs in real time, and records its worst lag. Its times are the match's. */
export class WallClock {
  worstLagMs = 0;
  private readonly events = new EventQueue();
  private timer?: ReturnType<typeof setTimeout>;
  private stopped = false;

  constructor(
    private readonly fail: (error: unknown) => void,
    private originMs = performance.now(),
    /** Match seconds in a real one. */
    private readonly scale = 1,
  ) {}

  get idle(): boolean {
    return this.events.nextMs === Infinity;
  }

  nowMs(): number {
    return (performance.now() - this.originMs) * this.scale;
  }

  schedule(atMs: number, task: EventTask): void {
    const sooner = atMs < this.events.nextMs;
    this.events.add(atMs, task);
    if (sooner) this.arm();
  }

  /** Runs what is overdue, once the caller has returned. A hidden tab's timers ring only once a second. */
  catchUp(): void {
    if (this.nowMs() - this.events.nextMs > OVERDUE_MS)
      queueMicrotask(() => this.stopped || this.runDue());
  }

  /** Sets it ahead, or back. */
  shift(ms: number): void {
    this.originMs -= ms / this.scale;
    this.arm();
  }

  stop(): void {
    this.stopped = true;
    clearTimeout(this.timer);
  }

  private arm(): void {
    clearTimeout(this.timer);
    if (this.stopped || this.idle) return;
    const waitMs = Math.max(0, this.events.nextMs - this.nowMs()) / this.scale;
    this.timer = setTimeout(() => this.runDue(), waitMs);
  }

  /** What falls due meanwhile waits for the next turn, so that the sockets are read in between. */
  private runDue(): void {
    try {
      for (const turnMs = this.nowMs(); this.events.nextMs <= turnMs;) {
        const { atMs, task } = this.events.take()!;
        this.worstLagMs = Math.max(this.worstLagMs, this.nowMs() - atMs);
        task()?.catch(this.fail);
      }
    } catch (error) {
      this.fail(error);
    }
    this.arm();
  }
}
