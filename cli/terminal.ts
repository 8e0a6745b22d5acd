import { fstatSync, writeFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import type { Colors } from 'picocolors/types.js';
import { onFile } from '../io/files.js';
import { colorsFor, inert } from '../report/terminal.js';

/** A command's two output streams: its result goes to stdout, and all else to stderr. */
export class Terminal {
  constructor(
    readonly stdout: NodeJS.WriteStream & { fd?: number },
    readonly stderr: NodeJS.WriteStream,
  ) {}

  /** For what is printed to stdout. */
  get colors(): Colors {
    return colorsFor(this.stdout);
  }

  /**
   * Writes to stdout. Gives false if the reader has gone, as `head` or a closed terminal does. Throws an
   * InputError if a file cannot take the text.
   */
  async print(text: string): Promise<boolean> {
    const { fd } = this.stdout;
    if (fd === undefined || !isFile(fd))
      return new Promise((resolve) => this.stdout.write(text, (error) => resolve(!error)));
    // Node's stream drops in silence whatever does not fit on a disk that is nearly full.
    onFile('stdout', () => writeFileSync(fd, text));
    return true;
  }

  /** Writes a line to stderr, as it is. */
  readonly say = (line: string): void => void this.stderr.write(`${line}\n`);

  readonly warn = (message: string): void =>
    this.say(`${colorsFor(this.stderr).yellow('warning')}: ${inert(message)}`);

  /** Says what was assumed. */
  readonly note = (message: string): void =>
    this.say(`${colorsFor(this.stderr).dim('note')}: ${inert(message)}`);
}

function isFile(fd: number): boolean {
  const stats = fstatSync(fd);
  return !(isatty(fd) || stats.isFIFO() || stats.isSocket());
}
