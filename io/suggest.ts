import { closest, distance } from 'fastest-levenshtein';
import { quoted } from './input-error.js';

/** The message for a name that is not one of `known`: the nearest, if it is near, or else all. */
export function unknown(kind: string, name: unknown, known: readonly string[]): string {
  const typed = typeof name === 'string' ? name.toLowerCase().slice(0, 100) : '';
  const nearest =
    known.find((candidate) => typed.length > 2 && candidate.startsWith(typed)) ??
    closest(typed, [...known]);
  const near =
    typed !== '' &&
    (nearest.startsWith(typed) || distance(typed, nearest) <= Math.max(2, nearest.length / 2));
  const advice = near ? `did you mean "${nearest}"?` : `use one of: ${known.join(', ')}`;
  return `unknown ${kind} ${quoted(name)}; ${advice}`;
}
