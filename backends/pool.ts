/** Lends each item to one borrower at a time, first come first served. */
export class Pool<T> {
  private readonly waiting: ((item: T) => void)[] = [];

  private readonly lent = new Set<T>();

  constructor(private readonly items: readonly T[]) {}

  async use<R>(work: (item: T) => Promise<R>): Promise<R> {
    // Items are lent in a fixed order, so that similar calls reuse buffers that already fit them.
    const idle = this.items.find((item) => !this.lent.has(item));
    const item = idle ?? (await new Promise<T>((lend) => this.waiting.push(lend)));
    this.lent.add(item);
    try {
      return await work(item);
    } finally {
      const lend = this.waiting.shift();
      if (lend) lend(item);
      else this.lent.delete(item);
    }
  }
}
