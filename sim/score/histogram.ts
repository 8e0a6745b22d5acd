/** How often each delay was seen, to the millisecond. */
export class Histogram {
  readonly counts = new Map<number, number>();
  private total = 0;

  add(ms: number, count = 1): void {
    const bin = Math.round(ms);
    this.counts.set(bin, (this.counts.get(bin) ?? 0) + count);
    this.total += count;
  }

  countUpTo(ms: number): number {
    let total = 0;
    for (const [bin, count] of this.counts) if (bin <= ms) total += count;
    return total;
  }

  /** In seconds: the least delay that `percent` of them do not exceed (the nearest rank). */
  percentile(percent: number): number | null {
    let seen = 0;
    for (const [ms, count] of [...this.counts].sort(([a], [b]) => a - b)) {
      seen += count;
      if (100 * seen >= percent * this.total) return ms / 1000;
    }
    return null;
  }
}
