/** How often each delay was seen, to the millisecond. */
export class Histogram {
  readonly counts = new Map<number, number>();

  add(ms: number, count = 1): void {
    const bin = Math.round(ms);
    this.counts.set(bin, (this.counts.get(bin) ?? 0) + count);
  }

  countUpTo(ms: number): number {
    let total = 0;
    for (const [bin, count] of this.counts) if (bin <= ms) total += count;
    return total;
  }
}
