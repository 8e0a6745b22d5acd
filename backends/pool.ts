/** Lends each item to one borrower at a time, first come first served. */
export class Pool<T> {
  private readonly waiting: ((item: T) => void)[] = [];

  constructor(private readonly idle: T[]) {}

  async use<R>(work: (item: T) => Promise<R>): Promise<R> {
    // The last one back, so that calls which never overlap touch only one item.
    const item = this.idle.pop() ?? (await new Promise<T>((lend) => this.waiting.push(lend)));
    try {
      return await work(item);
    } finally {
      const lend = this.waiting.shift();
      if (lend) lend(item);
      else this.idle.push(item);
    }
  }
}
