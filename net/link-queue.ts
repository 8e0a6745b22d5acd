import type { EventTask } from './event-queue.js';

export type Schedule = (atMs: number, task: EventTask) => void;

/** Updates are let on to the link only this far ahead, so that little is in the way of an envelope. */
const AHEAD_MS = 5;

export interface Transfer {
  /** Its size on the wire. */
  bytes: number;
  /** Set for an update, and equal for those of one mover to one node. */
  flow?: number;
  /** Told when its last bit has crossed, which may be in the future. */
  crossed(atMs: number): void;
}

interface WaitingUpdate {
  transfer: Transfer;
  sinceMs: number;
}

/**
 * One direction of a node's link. Packets cross in turn, and one that would wait too long is dropped.
 * Updates yield to all else, and their flows take turns, so that no receiver is always the one left out.
 */
export class LinkQueue {
  private freeMs = 0;
  private readonly flows = new Map<number, WaitingUpdate[]>();
  private readonly aheadMs: number;

  constructor(
    private readonly bitsPerS: number,
    private readonly queueMs: number,
    private readonly schedule: Schedule,
    private readonly dropped: (transfer: Transfer) => void,
  ) {
    this.aheadMs = Math.min(AHEAD_MS, queueMs / 2);
  }

  offer(transfer: Transfer, nowMs: number): void {
    const { flows } = this;
    const { flow } = transfer;
    const waitMs = this.freeMs - nowMs;
    if (flow === undefined)
      return waitMs > this.queueMs ? this.dropped(transfer) : this.transmit(transfer, nowMs);
    if (flows.size === 0 && waitMs <= this.aheadMs) return this.transmit(transfer, nowMs);
    if (flows.size === 0) this.awaitIdle();
    const update = { transfer, sinceMs: nowMs };
    if (!flows.get(flow)?.push(update)) flows.set(flow, [update]);
  }

  private transmit(transfer: Transfer, nowMs: number): void {
    this.freeMs = Math.max(nowMs, this.freeMs) + (8000 * transfer.bytes) / this.bitsPerS;
    transfer.crossed(this.freeMs);
  }

  private awaitIdle(): void {
    const atMs = this.freeMs;
    this.schedule(atMs, () => this.sendUpdates(atMs));
  }

  private sendUpdates(nowMs: number): void {
    const { flows } = this;
    const isStale = ({ sinceMs }: WaitingUpdate): boolean =>
      Math.max(nowMs, this.freeMs) - sinceMs > this.queueMs;
    for (const [flow, updates] of flows) {
      if (this.freeMs - nowMs > this.aheadMs) return this.awaitIdle();
      // A flow that has fallen behind skips to its newest update, or it would stay a full queue behind.
      if (isStale(updates[0]))
        for (const { transfer } of updates.splice(0, updates.length - 1)) this.dropped(transfer);
      const next = updates.shift()!;
      if (isStale(next)) this.dropped(next.transfer);
      else this.transmit(next.transfer, Math.max(nowMs, next.sinceMs));
      flows.delete(flow);
      if (updates.length > 0) flows.set(flow, updates);
    }
  }
}
