import { InputError } from '../../io/input-error.js';
import { nameOf, type Option, type ReadOptions, type Role } from './options.js';

export const NO_PLAYER = 'is empty, or no name or number; every row needs its player';
export const CUT_OFF = 'the last line is cut off, and was left out; complete it or delete it';

/** The text as one word of a shell's command. */
export function asArgument(text: string): string {
  return /^[\w.,:=/+-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** One log that is being read: the user's options, and the messages about it. */
export class LogFile {
  readonly warnings: string[] = [];
  /** Those of the warnings that tell of rows which may be movement, and were left out. */
  readonly unread: string[] = [];
  /** How many have been opened. */
  tracks = 0;

  constructor(
    readonly source: string,
    readonly options: ReadOptions,
  ) {}

  /** The option as the user types it: a flag, or a scenario's key. */
  flag(option: Option): string {
    return nameOf(this.options, option);
  }

  /** The `columns` option with this choice too, since a second one would replace the first. */
  withColumn(role: Role, column: string | number): string {
    const given = (this.options.columns ?? '').split(',').map((pair) => pair.trim());
    const others = given.filter((pair) => pair.includes('=') && !pair.startsWith(`${role}=`));
    return `${this.flag('columns')} ${asArgument([...others, `${role}=${column}`].join())}`;
  }

  error(problem: string, line?: number): InputError {
    return new InputError({ source: this.source, line }, problem);
  }

  warn(text: string, line?: number): void {
    const warning = `${this.source}${line === undefined ? '' : `:${line}`}: ${text}`;
    // The movers of one row have the same things said of them.
    if (!this.warnings.includes(warning)) this.warnings.push(warning);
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
