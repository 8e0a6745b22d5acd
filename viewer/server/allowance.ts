/** A token bucket, which can be overdrawn by work whose cost is known only afterwards. */
export class Allowance {
  private left: number;
  private asOfMs = performance.now();

  constructor(
    private readonly perSecond: number,
    private readonly most: number,
  ) {
    this.left = most;
  }

  /** How long until there is something to spend. */
  get waitMs(): number {
    this.refill();
    return Math.max(0, (-1000 * this.left) / this.perSecond);
  }

  spend(amount: number): void {
    this.refill();
    this.left -= amount;
  }

  /** Spends one, if there is any. */
  take(): boolean {
    if (this.waitMs > 0) return false;
    this.spend(1);
    return true;
  }

  private refill(): void {
    const now = performance.now();
    this.left = Math.min(this.most, this.left + ((now - this.asOfMs) * this.perSecond) / 1000);
    this.asOfMs = now;
  }
}
