import TinyQueue from 'tinyqueue';

export type EventTask = () => void | Promise<void>;

export interface QueuedTask {
  atMs: number;
  task: EventTask;
}

/** Tasks that were added one after the other, for the same moment. */
interface Batch {
  atMs: number;
  order: number;
  tasks: EventTask[];
  taken: number;
}

/** Tasks by time. Those due together keep the order in which they were added. */
export class EventQueue {
  private readonly queue = new TinyQueue<Batch>([], (a, b) => a.atMs - b.atMs || a.order - b.order);
  /** A packet for many nodes arrives at all of them at once, and then takes one place in the queue. */
  private newest?: Batch;
  private added = 0;

  get nextMs(): number {
    return this.queue.peek()?.atMs ?? Infinity;
  }

  add(atMs: number, task: EventTask): void {
    const { newest } = this;
    if (newest?.atMs === atMs && newest.taken === 0) newest.tasks.push(task);
    else this.queue.push((this.newest = { atMs, order: this.added++, tasks: [task], taken: 0 }));
  }

  take(): QueuedTask | undefined {
    const batch = this.queue.peek();
    if (!batch) return undefined;
    const task = batch.tasks[batch.taken++];
    if (batch.taken === batch.tasks.length) this.queue.pop();
    return { atMs: batch.atMs, task };
  }
}
