import type { Architecture } from '../sim/baselines/architectures.js';
import { architectureLabel } from '../sim/baselines/architectures.js';
import { Bar } from './bar.js';

/** A bar on a terminal. Anywhere else, one line as each match begins. */
export class Progress {
  private readonly bar: Bar;
  private current?: Architecture;

  constructor(private readonly stream: NodeJS.WriteStream) {
    this.bar = new Bar(stream);
  }

  show(architecture: Architecture, share: number): void {
    const label = architectureLabel(architecture);
    if (this.stream.isTTY) this.bar.show(share, label);
    else if (architecture !== this.current) this.stream.write(`Playing: ${label.toLowerCase()}\n`);
    this.current = architecture;
  }

  clear(): void {
    this.bar.clear();
  }
}
