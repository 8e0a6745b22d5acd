import type { Refusal } from './machine.js';

/** Per link and epoch. An honest neighbour passes on only what is news, so it wastes almost none. */
export const ALLOWANCE = 64;

/** Bounds the work that one link can cause with packets that bring nothing new. */
export class RateLimiter {
  private readonly wasted = new Map<number, number>();
  /** Apart from waste: the requests that pile up in a stall must not shut out the news behind them. */
  private readonly served = new Map<number, number>();
  private readonly answersOwed = new Map<number, number>();
  private window = 0;

  constructor(
    private readonly epochMs: number,
    private readonly refused: (from: number, reason: Refusal) => void,
  ) {}

  /** False once the link has wasted its allowance: the packet is dropped unread. */
  admits(from: number, nowMs: number): boolean {
    const window = Math.floor(nowMs / this.epochMs);
    if (window !== this.window) for (const counts of [this.wasted, this.served]) counts.clear();
    this.window = window;
    if ((this.wasted.get(from) ?? 0) < ALLOWANCE) return true;
    this.refuse(from, 'over-rate');
    return false;
  }

  /** False once the link has had its share of service. It can ask again in the next epoch. */
  serves(from: number, items: number): boolean {
    return add(this.served, from, 1 + items / 4) < ALLOWANCE;
  }

  /** The same for the small packets of sectors, of which a link carries a few in each epoch. */
  reads(from: number): boolean {
    return add(this.served, from, 1 / 8) < ALLOWANCE;
  }

  charge(from: number, cost = 1): void {
    add(this.wasted, from, cost);
  }

  refuse(from: number, reason: Refusal): void {
    this.charge(from);
    this.refused(from, reason);
  }

  asked(peer: number, items: number): void {
    if (items > 0) add(this.answersOwed, peer, items);
  }

  /** Counts a needless direct packet against what was asked of its sender. False if nothing was. */
  excuses(from: number): boolean {
    if (!this.answersOwed.has(from)) return false;
    // With sectors a peer asks ever new others, and must not come to hold an entry for each.
    if (add(this.answersOwed, from, -1) === 1) this.answersOwed.delete(from);
    return true;
  }
}

/** Returns the count as it was before. */
function add(counts: Map<number, number>, peer: number, amount: number): number {
  const before = counts.get(peer) ?? 0;
  counts.set(peer, before + amount);
  return before;
}
