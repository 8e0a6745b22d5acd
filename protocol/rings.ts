// Orders of a roster that grows. Each newcomer goes after a member that is drawn from those before it, so every
// order is as likely as any other, and a peer that lacks the latest admissions has the rest in the same one.

export class Ring {
  private readonly after: number[] = [];
  private readonly before: number[] = [];

  /** `random` gives a draw for each newcomer, in the roster's order. */
  constructor(
    founders: readonly number[],
    private readonly random: () => number,
  ) {
    founders.forEach((peer, i) => this.link(peer, founders[(i + 1) % founders.length]));
  }

  growTo(size: number): this {
    for (let peer = this.after.length; peer < size; peer++) {
      const before = Math.floor(this.random() * peer);
      this.link(peer, this.after[before]);
      this.link(before, peer);
    }
    return this;
  }

  /** All the others, going round from `peer`, up to the first that is a `stop`. */
  from(peer: number, direction: 1 | -1, stop: (peer: number) => boolean = () => false): number[] {
    const next = direction === 1 ? this.after : this.before;
    const passed: number[] = [];
    for (let at = next[peer]; at !== peer; at = next[at]) {
      passed.push(at);
      if (stop(at)) break;
    }
    return passed;
  }

  private link(peer: number, next: number): void {
    [this.after[peer], this.before[next]] = [next, peer];
  }
}
