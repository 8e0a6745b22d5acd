/** The calls that a backend must let settle before it frees its device. */
export class Calls {
  private readonly open = new Set<Promise<unknown>>();

  async track<T>(call: Promise<T>): Promise<T> {
    this.open.add(call);
    try {
      return await call;
    } finally {
      this.open.delete(call);
    }
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.open);
  }
}
