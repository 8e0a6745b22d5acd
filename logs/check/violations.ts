/** Past this many for one track and limit, the nearest are joined, so that memory does not grow with a log. */
const MOST = 1000;

/** A stretch in which a track breaks one rule. Its ends are the first and the last sample that show it. */
export interface Violation {
  kernel: string;
  fromS: number;
  toS: number;
  /** For a person: what its first sample claims, and what is allowed. */
  detail: string;
  /** The index of the stride that found it. */
  stride: number;
}

/** Gathers the measurements that break a limit into violations, in order of time. */
export class Violations {
  all: Violation[] = [];
  /** Violations that are this close count as one. */
  private joinS = 0;

  /**
   * Takes a measurement on the samples from `startS` to `endS`. False if it is no part of a known
   * violation. A jump shows at a longer stride for longer, which must not make it seem to last.
   */
  extend(stride: number, startS: number, endS: number): boolean {
    const known = this.all[this.lastBy(endS)] as Violation | undefined;
    if (!known || startS > known.toS + this.joinS) return false;
    if (stride <= known.stride || startS > known.toS) known.toS = Math.max(known.toS, endS);
    return true;
  }

  open(violation: Violation): void {
    this.all.splice(this.lastBy(violation.fromS) + 1, 0, violation);
    while (this.all.length > MOST) this.joinNearest();
  }

  private lastBy(seconds: number): number {
    return this.all.findLastIndex(({ fromS }) => fromS <= seconds);
  }

  private joinNearest(): void {
    this.joinS = 2 * this.joinS || 0.1;
    const joined: Violation[] = [];
    for (const violation of this.all) {
      const last = joined.at(-1);
      if (!last || violation.fromS > last.toS + this.joinS) joined.push(violation);
      else last.toS = Math.max(last.toS, violation.toS);
    }
    this.all = joined;
  }
}
