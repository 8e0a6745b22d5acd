import { Bar } from './bar.js';

export interface RunCounts {
  done: number;
  /** How many runs were played by this command. Only these say how fast the rest will go. */
  played: number;
  total: number;
}

/** A bar on a terminal. Anywhere else, one line for each tenth of the runs. */
export class RunsProgress {
  private readonly bar: Bar;
  private startedMs?: number;
  private tenth = -1;

  constructor(private readonly stream: NodeJS.WriteStream) {
    this.bar = new Bar(stream);
  }

  show({ done, played, total }: RunCounts): void {
    const nowMs = performance.now();
    const leftMs = ((nowMs - (this.startedMs ??= nowMs)) * (total - done)) / played;
    const label = `${done} of ${total} runs`;
    const kept = played === 0 && done > 0 ? 'kept from before' : '';
    const note = played > 0 && done < total ? `about ${roughly(leftMs / 1000)} left` : kept;
    const tenth = Math.floor((10 * done) / total);
    if (this.stream.isTTY) this.bar.show(done / total, label, note);
    else if (tenth > this.tenth) this.stream.write(`${[label, note].filter(Boolean).join(', ')}\n`);
    this.tenth = tenth;
  }

  /** Prints something else, clear of the bar. */
  aside(print: () => void): void {
    this.clear();
    print();
  }

  clear(): void {
    this.bar.clear();
  }
}

function roughly(seconds: number): string {
  if (seconds < 100) return `${Math.ceil(seconds)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
