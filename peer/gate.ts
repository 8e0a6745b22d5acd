import type { Refusal } from './machine.js';

/** Per link and epoch. An honest neighbour passes on only what is news, so it spends almost none. */
export const WASTE_ALLOWANCE = 64;

/** Bounds the work that one link can cause with packets that bring nothing new. */
export class Gate {
  private readonly wasted = new Map<number, number>();
  private readonly answersOwed = new Map<number, number>();
  private window = 0;

  constructor(
    private readonly epochMs: number,
    private readonly refused: (from: number, reason: Refusal) => void,
  ) {}

  /** False once the link has spent its allowance: the packet is dropped unread. */
  admits(from: number, nowMs: number): boolean {
    const window = Math.floor(nowMs / this.epochMs);
    if (window !== this.window) this.wasted.clear();
    this.window = window;
    if ((this.wasted.get(from) ?? 0) < WASTE_ALLOWANCE) return true;
    this.refuse(from, 'over-rate');
    return false;
  }

  charge(from: number, cost = 1): void {
    this.wasted.set(from, (this.wasted.get(from) ?? 0) + cost);
  }

  refuse(from: number, reason: Refusal): void {
    this.charge(from);
    this.refused(from, reason);
  }

  asked(peer: number, items: number): void {
    this.answersOwed.set(peer, (this.answersOwed.get(peer) ?? 0) + items);
  }

  /** Counts a direct packet against what was asked of its sender. False if nothing was. */
  takeAnswer(from: number): boolean {
    const owed = this.answersOwed.get(from) ?? 0;
    if (owed > 0) this.answersOwed.set(from, owed - 1);
    return owed > 0;
  }
}
