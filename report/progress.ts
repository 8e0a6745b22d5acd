import { SingleBar } from 'cli-progress';
import type { Architecture } from '../sim/assemble.js';
import { ARCHITECTURE_LABELS } from './architectures.js';

/** A bar on a terminal. Anywhere else, one line as each match begins. */
export class Progress {
  private bar?: SingleBar;
  private current?: Architecture;

  constructor(private readonly stream: NodeJS.WriteStream) {}

  show(architecture: Architecture, share: number): void {
    const label = ARCHITECTURE_LABELS[architecture];
    if (!this.stream.isTTY) {
      if (architecture !== this.current) this.stream.write(`Playing: ${label.toLowerCase()}\n`);
    } else if (!this.bar) {
      this.bar = new SingleBar({
        stream: this.stream,
        format: '{label} {bar} {percentage}%',
        barCompleteChar: '█',
        barIncompleteChar: '░',
        clearOnComplete: true,
        // Otherwise it turns the terminal's wrapping off, and a crash would leave it so.
        linewrap: true,
      });
      this.bar.start(1, share, { label });
    }
    this.bar?.update(share, { label });
    this.current = architecture;
  }

  /** Takes the bar off the screen. The next `show` brings it back. */
  clear(): void {
    this.bar?.stop();
    this.bar = undefined;
  }
}
