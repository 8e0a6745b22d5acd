/** Where in the user's input something is: a file or a flag, and a position in it if it has one. */
export interface Place {
  source: string;
  line?: number;
  column?: number;
}

/** The user's mistake, not ours. It reads `file:line:col: what, and what would be right`. */
export class InputError extends Error {
  override name = 'InputError';

  constructor(
    readonly place: Place,
    readonly problem: string,
  ) {
    const position = place.line === undefined ? '' : `:${place.line}:${place.column ?? 1}`;
    super(`${place.source}${position}: ${problem}`);
  }
}

/** A piece of the user's text, short enough to stand in a message. */
export function quoted(value: unknown): string {
  const text = typeof value === 'number' ? String(value) : (JSON.stringify(value) ?? 'nothing');
  return text.length > 60 ? `${text.slice(0, 57)}...` : text;
}
