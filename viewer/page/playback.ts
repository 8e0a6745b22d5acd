import type { MatchInfo } from '../api.js';

/** Live frames come in bursts, so the play head keeps about this far behind the newest. */
const LIVE_LAG_S = 0.25;

/** The play head. */
export class Playback {
  tick = 0;
  speed = 1;
  playing = !matchMedia('(prefers-reduced-motion: reduce)').matches;
  /** Whether the match is still being played, and whether the play head keeps up with it. */
  live: boolean;
  keepingUp = false;

  constructor(
    private readonly info: MatchInfo,
    public newestTick: number,
  ) {
    this.live = info.live;
    if (info.live) this.goLive();
  }

  advance(elapsedS: number): void {
    if (!this.playing) return;
    const behind = this.newestTick - this.tick;
    if (this.keepingUp) {
      // The further behind the play head is, the faster it goes, so it follows a match of any pace.
      this.tick += Math.min(behind, Math.max(1, behind / LIVE_LAG_S) * elapsedS);
    } else {
      this.tick += Math.min(behind, elapsedS * this.info.tick_rate * this.speed);
    }
    if (this.tick < this.newestTick) return;
    this.playing = this.live;
    this.keepingUp ||= this.live;
  }

  seek(tick: number): void {
    this.keepingUp = false;
    this.tick = Math.max(0, Math.min(this.newestTick, Math.round(tick)));
  }

  pauseAt(tick: number): void {
    this.playing = false;
    this.seek(tick);
  }

  toggle(): void {
    if (this.playing) return this.pauseAt(Math.floor(this.tick));
    if (!this.live && this.tick >= this.newestTick) this.seek(0);
    this.playing = true;
  }

  goLive(): void {
    this.seek(this.newestTick);
    this.playing = this.keepingUp = true;
  }
}
