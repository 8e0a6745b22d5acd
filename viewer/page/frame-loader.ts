import { getFrames } from './client.js';
import type { Frames } from './frames.js';
import { TRAIL_S } from './scene/trails.js';

/** A match that would need more than this is shown from every second frame, or fourth, and so on. */
const BYTES_PER_S = 1e6;
const WINDOW = { bytes: 1e6, frames: 64 };
const RETRY_MS = 2000;

/** Fetches the frames around the play head, a window at a time, and drops the rest. */
export class FrameLoader {
  /** Only one request is out at a time, so that a drag of the scrubber queues none. */
  busy = false;
  /** By each window's first tick, the last tick that it has been fetched to. */
  private readonly fetched = new Map<number, number>();
  private step = 1;
  private exactTick = -1;

  constructor(
    private readonly frames: Frames,
    private readonly tickRate: number,
    private readonly done: (error?: Error) => void,
  ) {}

  /** Call this when something else has dropped frames, so that they are fetched again. */
  forget(): void {
    this.fetched.clear();
    this.exactTick = -1;
  }

  /** Asks for what is most needed. True once `tick` can be drawn. A `speed` of 0 is a pause. */
  want(tick: number, speed: number, newestTick: number): boolean {
    const frameBytes = Float32Array.BYTES_PER_ELEMENT * this.frames.frameFloats;
    if (speed > 0 || this.fetched.size === 0) this.chooseStep(frameBytes, Math.max(1, speed));
    const { step } = this;
    const span = step * Math.max(1, Math.min(WINDOW.frames, Math.floor(WINDOW.bytes / frameBytes)));
    const startOf = (at: number) => span * Math.floor(Math.max(0, Math.min(at, newestTick)) / span);
    const [first, here, last] = [tick - TRAIL_S * this.tickRate, tick, tick + span].map(startOf);

    this.frames.keep(first, last + span);
    for (const start of this.fetched.keys()) {
      if (start < first || start > last) this.fetched.delete(start);
    }

    const reach = (start: number) => this.fetched.get(start) ?? -1;
    // A live match's last window grows, and is worth fetching again only when it is about to run out.
    const lacks = (start: number) =>
      reach(start) < Math.min(start + span, newestTick, tick + this.tickRate * speed);
    const behind = Array.from({ length: (here - first) / span }, (_, i) => here - (i + 1) * span);
    const start = [here, last, ...behind].find(lacks);
    if (start !== undefined) {
      // Windows share their end frames, so that any moment lies within one.
      const end = Math.min(start + span, newestTick);
      this.fetch(start, span / step + 1, step, () => {
        if (step === this.step) this.fetched.set(start, end);
      });
    } else if (speed === 0 && tick % step !== 0 && tick !== this.exactTick) {
      this.fetch(Math.floor(tick), 1, 1, () => (this.exactTick = tick));
    }
    return reach(here) >= Math.min(tick, newestTick);
  }

  private chooseStep(frameBytes: number, speed: number): void {
    const needed = Math.min(this.tickRate, (frameBytes * this.tickRate * speed) / BYTES_PER_S);
    const step = 2 ** Math.max(0, Math.ceil(Math.log2(needed)));
    if (step !== this.step) this.forget();
    this.step = step;
  }

  private fetch(from: number, count: number, step: number, then: () => void): void {
    if (this.busy) return;
    this.busy = true;
    getFrames(from, count, step).then(
      (floats) => {
        this.busy = false;
        this.frames.add(floats);
        then();
        this.done();
      },
      (error: Error) => {
        setTimeout(() => (this.busy = false), RETRY_MS);
        this.done(error);
      },
    );
  }
}
