import TinyQueue from 'tinyqueue';

export type Task = () => void | Promise<void>;

export interface Appointment {
  atMs: number;
  task: Task;
}

/** Tasks by time. Those due together keep the order in which they were added. */
export class Agenda {
  private readonly queue = new TinyQueue<Appointment & { order: number }>(
    [],
    (a, b) => a.atMs - b.atMs || a.order - b.order,
  );
  private added = 0;

  get nextMs(): number {
    return this.queue.peek()?.atMs ?? Infinity;
  }

  add(atMs: number, task: Task): void {
    this.queue.push({ atMs, task, order: this.added++ });
  }

  take(): Appointment | undefined {
    return this.queue.pop();
  }
}
