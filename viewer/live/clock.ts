import { setImmediate, setTimeout as sleep } from 'node:timers/promises';

/** A virtual match that falls further behind than this continues from there, and does not catch up. */
const MOST_BEHIND_MS = 200;
/** The longest that the server's sockets, and Ctrl-C, wait for a virtual match. */
const TURN_MS = 10;

/** The time in a watched match. It holds a virtual network back, and follows a real one. */
export class LiveClock {
  private anchor?: { matchMs: number; wallMs: number };
  /** The time of the virtual network's next event. The clock never reads later than this. */
  private limitMs = Infinity;
  private turnedMs = 0;

  constructor(
    /** Seconds of the match for each second of the wall clock. */
    private readonly scale: number,
    private readonly signal?: AbortSignal,
  ) {}

  get nowMs(): number {
    return Math.min(this.limitMs, this.dueMs);
  }

  sync(matchMs: number): void {
    this.anchor = { matchMs, wallMs: performance.now() };
  }

  /**
   * Waits until the wall clock reaches `atMs` of the match. Returns undefined if there is no need
   * to.
   */
  wait(atMs: number): Promise<void> | undefined {
    this.limitMs = atMs;
    if (!this.anchor) this.sync(0);
    if (this.dueMs - atMs > MOST_BEHIND_MS) this.sync(atMs + MOST_BEHIND_MS);
    const due = this.dueMs >= atMs;
    return due && performance.now() - this.turnedMs < TURN_MS ? undefined : this.turn(atMs);
  }

  private async turn(atMs: number): Promise<void> {
    await setImmediate();
    while (this.dueMs < atMs && !this.signal?.aborted)
      await sleep(Math.min(TURN_MS, (atMs - this.dueMs) / this.scale));
    this.turnedMs = performance.now();
  }

  private get dueMs(): number {
    const { anchor } = this;
    return anchor ? anchor.matchMs + (performance.now() - anchor.wallMs) * this.scale : 0;
  }
}
