import type { Slot } from '../protocol/generated/wire.js';
import { LIMITS } from '../protocol/limits.js';
import type { Schedule } from '../protocol/schedule.js';
import { SNAPSHOTS_PER_ROUND } from '../referee/snapshots.js';
import type { Refusal } from './machine.js';

/** Per link and epoch. An honest peer wastes almost none. */
export const ALLOWANCE = 64;

/** Bounds the work that one link can cause with packets that bring nothing new. */
export class RateLimiter {
  private readonly wasted = new Map<number, number>();
  /** Apart from waste: the requests that pile up in a stall must not shut out the news behind them. */
  private readonly served = new Map<number, number>();
  private readonly snapshotsServed = new Map<number, number>();
  /** The epoch in which each peer was last asked for anything. */
  private readonly lastAsked = new Map<number, number>();
  /** The same for each envelope, by its epoch and author. */
  private readonly sought = new Map<string, number>();
  private epoch = 0;

  constructor(
    private readonly schedule: Schedule,
    private readonly refused: (from: number, reason: Refusal) => void,
  ) {}

  /** False once the link has wasted its allowance: the packet is dropped unread. */
  admits(from: number, nowMs: number): boolean {
    this.turnTo(Math.floor(nowMs / this.schedule.epochMs));
    if ((this.wasted.get(from) ?? 0) < ALLOWANCE) return true;
    this.refuse(from, 'over-rate');
    return false;
  }

  /** False once the link has had its share of service. It can ask again in the next epoch. */
  serves(from: number, items: number): boolean {
    return add(this.served, from, 1 + items / 4) < ALLOWANCE;
  }

  /** A hidden seat cannot show that it is one, so any peer gets as many as a seat may ask for. */
  servesSnapshot(from: number): boolean {
    return add(this.snapshotsServed, from, 1) < 2 * SNAPSHOTS_PER_ROUND;
  }

  /** As `serves`, for small packets that are no requests, of which a link carries a few in each epoch. */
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

  asked(peer: number, envelopes: readonly Slot[] = []): void {
    this.lastAsked.set(peer, this.epoch);
    for (const { author, epoch } of envelopes) this.sought.set(`${epoch}/${author}`, this.epoch);
  }

  /** Of anyone, and lately. */
  hasAskedFor({ author, epoch }: Pick<Slot, 'author' | 'epoch'>): boolean {
    return this.sought.size > 0 && this.sought.has(`${epoch}/${author}`);
  }

  /** Answers are not counted, since the network can hold them for long and then repeat them. */
  hasAsked(peer: number): boolean {
    return this.lastAsked.has(peer);
  }

  private turnTo(epoch: number): void {
    if (epoch === this.epoch) return;
    this.epoch = epoch;
    this.wasted.clear();
    this.served.clear();
    this.snapshotsServed.clear();
    forgetBefore(this.lastAsked, epoch - this.schedule.retainedEpochs);
    forgetBefore(this.sought, epoch - this.schedule.atLeast(LIMITS.unchained));
  }
}

function forgetBefore<Key>(epochs: Map<Key, number>, oldest: number): void {
  for (const [key, epoch] of epochs) if (epoch < oldest) epochs.delete(key);
}

/** Returns the count as it was before. */
function add(counts: Map<number, number>, peer: number, amount: number): number {
  const before = counts.get(peer) ?? 0;
  counts.set(peer, before + amount);
  return before;
}
