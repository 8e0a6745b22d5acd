import { InputError } from '../../io/input-error.js';
import { nameOf, type Option, type ReadOptions } from './options.js';

export const NO_PLAYER = 'is empty, or no name or number; every row needs its player';
export const CUT_OFF = 'the last line is cut off, and was left out; complete it or delete it';

/** One log that is being read: the user's options, and the messages about it. */
export class LogFile {
  readonly warnings: string[] = [];
  /** Those of the warnings that tell of rows which may be movement, and were left out. */
  readonly unread: string[] = [];

  constructor(
    readonly source: string,
    readonly options: ReadOptions,
  ) {}

  /** The option as the user types it: a flag, or a scenario's key. */
  flag(option: Option): string {
    return nameOf(this.options, option);
  }

  error(problem: string, line?: number): InputError {
    return new InputError({ source: this.source, line }, problem);
  }

  warn(text: string, line?: number): void {
    this.warnings.push(`${this.source}${line === undefined ? '' : `:${line}`}: ${text}`);
  }

  warnUnread(text: string, line: number): void {
    this.warn(text, line);
    this.unread.push(this.warnings.at(-1)!);
  }

  /** In a name, a lost character could join two players. In a heading, it could turn µs into s. */
  refuseUndecoded(text: string, line: number): void {
    if (!text.includes('\ufffd')) return;
    throw this.error(
      `${text} is not in UTF-8; save the file as UTF-8, or name its encoding with ${this.flag('encoding')}, as in windows-1252`,
      line,
    );
  }
}
