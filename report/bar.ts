import { SingleBar } from 'cli-progress';

/** A progress bar for a terminal, with text before and after it. */
export class Bar {
  private bar?: SingleBar;

  constructor(private readonly stream: NodeJS.WriteStream) {}

  show(share: number, label: string, note = ''): void {
    if (!this.bar) {
      this.bar = new SingleBar({
        stream: this.stream,
        format: '{label} {bar} {percentage}% {note}',
        barsize: 30,
        barCompleteChar: '█',
        barIncompleteChar: '░',
        clearOnComplete: true,
        // Without this, the library turns the terminal's wrapping off, and a crash would leave it
        // off.
        linewrap: true,
      });
      this.bar.start(1, share, { label, note });
    }
    this.bar.update(share, { label, note });
  }

  /** Takes the bar off the screen. The next `show` brings it back. */
  clear(): void {
    this.bar?.stop();
    this.bar = undefined;
  }
}
