import TinyQueue from 'tinyqueue';

export interface Dated {
  atMs: number;
  /** With no latency: how many hops led to it within this moment. All nodes finish one before any begins the next. */
  hops: number;
  /** Where it happens. */
  node: number;
  /** The node that caused it. */
  from: number;
  /** Set by the calendar. */
  order: number;
}

/**
 * Each node causes events in an order that only its own history decides. So this order is the same
 * however the nodes are dealt to threads. It also keeps a node's events together, and among thousands
 * of nodes a cache miss on a node costs more than its packet.
 */
function inOrder(a: Dated, b: Dated): number {
  return (
    a.atMs - b.atMs || a.hops - b.hops || a.node - b.node || a.from - b.from || a.order - b.order
  );
}

/** The virtual network's events, filed by the millisecond. Each is sorted once, as its time comes. */
export class EventCalendar<Event extends Dated> {
  private readonly later = new Map<number, Event[]>();
  private readonly laterMs = new TinyQueue<number>();
  private openMs = -Infinity;
  /** Those of the open millisecond, the last first; and those that were added once it had been sorted. */
  private sorted: Event[] = [];
  private readonly added = new TinyQueue<Event>([], inOrder);
  private count = 0;

  add(event: Event): void {
    event.order = this.count++;
    const ms = Math.floor(event.atMs);
    if (ms <= this.openMs) this.added.push(event);
    else if (!this.later.get(ms)?.push(event)) {
      this.later.set(ms, [event]);
      this.laterMs.push(ms);
    }
  }

  /** No event is sooner. */
  get soonestMs(): number {
    return this.next?.atMs ?? this.laterMs.peek() ?? Infinity;
  }

  /** The next event, if it comes before `endMs`. */
  takeBefore(endMs: number): Event | undefined {
    if (!this.next && this.soonestMs < endMs) {
      this.openMs = this.laterMs.pop()!;
      this.sorted = this.later.get(this.openMs)!.sort(inOrder).reverse();
      this.later.delete(this.openMs);
    }
    const { next } = this;
    if (!next || next.atMs >= endMs) return undefined;
    return next === this.added.peek() ? this.added.pop() : this.sorted.pop();
  }

  private get next(): Event | undefined {
    const [sorted, added] = [this.sorted.at(-1), this.added.peek()];
    return sorted && added && inOrder(added, sorted) < 0 ? added : (sorted ?? added);
  }
}
