/** Clocks drift, so only so many of the latest round trips are trusted. */
const KEPT = 32;

interface Reading {
  aheadMs: number;
  /** Half the round trip: the error is at most this, however asymmetric the path. */
  errorMs: number;
}

/** How far another machine's clock is ahead of this one, from the quickest round trip (Cristian's method). */
export class ClockOffset {
  samples = 0;
  /** The most that a fixed offset may have been wrong by, drift included where that showed. */
  uncertaintyMs?: number;
  private readonly readings: Reading[] = [];
  private fixed?: Reading;

  add(sentMs: number, theirMs: number, backMs: number): void {
    const errorMs = (backMs - sentMs) / 2;
    const aheadMs = theirMs - (sentMs + errorMs);
    this.samples++;
    if (this.readings.push({ aheadMs, errorMs }) > KEPT) this.readings.shift();
    if (!this.fixed) return;
    const driftMs = Math.abs(aheadMs - this.fixed.aheadMs) - errorMs - this.fixed.errorMs;
    this.uncertaintyMs = Math.max(this.uncertaintyMs!, this.fixed.errorMs + Math.max(0, driftMs));
  }

  /** The offset to keep from now on. There must have been a round trip. */
  fix(): number {
    this.fixed = this.readings.reduce((best, next) => (next.errorMs < best.errorMs ? next : best));
    this.uncertaintyMs = Math.max(this.uncertaintyMs ?? 0, this.fixed.errorMs);
    return this.fixed.aheadMs;
  }
}
