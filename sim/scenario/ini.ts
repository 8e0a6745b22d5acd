// The `ini` library keeps no line numbers and lets a repeated key win, so it gets a line at a time.
import { parse, unsafe } from 'ini';
import { InputError, quoted, type Place } from '../../io/input-error.js';
import { folded, unquoted } from '../../io/spelling.js';
import { suspicionOf, tidied } from './pasted.js';
import { unknown } from '../../io/suggest.js';

export interface Setting {
  value: unknown;
  place: Place;
  hint?: string;
}

/** By its name, or else by its first line: no YAML scenario starts with `[word]`. */
export function isIni(text: string, file: string): boolean {
  const first = /^[ \t]*([^\s;#].*)/m.exec(text)?.[1] ?? '';
  return /\.ini$/i.test(file) || /^\[ *[a-z]+ *\]/i.test(first);
}

/** By `section.key`, each of which must be one of `known`. */
export function readIni(
  text: string,
  source: string,
  known: readonly string[],
): Map<string, Setting> {
  const sections = [...new Set(known.map((name) => name.split('.')[0]))];
  const settings = new Map<string, Setting>();
  let section: string | undefined;
  for (const [index, written] of tidied(text).split('\n').entries()) {
    const line = written.trim();
    if (/^([;#]|$)/.test(line)) continue;
    const place = { source, line: index + 1, column: written.indexOf(line) + 1 };
    const isHeading = line.startsWith('[');
    const [entry] = Object.entries<unknown>(parse(isHeading ? unsafe(line) : line));
    if (!entry || (isHeading ? typeof entry[1] !== 'object' : !/^[^;#]+=/.test(line))) {
      throw new InputError(
        place,
        `${quoted(line)} is neither [section] nor key = value; a comment starts with ; or #`,
      );
    }
    const word = folded(entry[0]);
    if (isHeading) {
      if (!sections.includes(word)) throw new InputError(place, unknown('section', word, sections));
      section = word;
      continue;
    }
    const name = `${section}.${word}`;
    if (!known.includes(name)) throw new InputError(place, strayKey(word, section, known));
    const earlier = settings.get(name);
    if (earlier)
      throw new InputError(place, `${word} is set already, on line ${earlier.place.line}`);
    // The library reads `key =` as true, and leaves the quotes on a value that a comment follows.
    const value = /^[^=]*=$/.test(line) ? '' : unquoted(String(entry[1]));
    const column = /^[^=]*=\s*/.exec(written)![0].length + 1;
    settings.set(name, { value, place: { ...place, column }, hint: suspicionOf(line) });
  }
  return settings;
}

/** The message for a key that `section` does not have. */
export function strayKey(
  key: string,
  section: string | undefined,
  known: readonly string[],
): string {
  const pairs = known.map((name) => name.split('.'));
  const home = pairs.find(([, other]) => other === key)?.[0];
  if (home) return `${key} belongs under [${home}]`;
  const near = pairs.filter(([other]) => section === undefined || other === section);
  return unknown(
    'key',
    key,
    near.map(([, other]) => other),
  );
}
