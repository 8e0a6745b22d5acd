import TinyQueue from 'tinyqueue';

export type EventTask = () => void | Promise<void>;

export interface QueuedTask {
  atMs: number;
  order: number;
  task: EventTask;
}

/** Tasks by time. Those due together keep the order in which they were added. */
export class EventQueue {
  private readonly queue = new TinyQueue<QueuedTask>(
    [],
    (a, b) => a.atMs - b.atMs || a.order - b.order,
  );
  private added = 0;

  get nextMs(): number {
    return this.queue.peek()?.atMs ?? Infinity;
  }

  add(atMs: number, task: EventTask): void {
    this.queue.push({ atMs, order: this.added++, task });
  }

  take(): QueuedTask | undefined {
    return this.queue.pop();
  }
}
