// What editors, word processors and web pages do to a file. Every line keeps its number.

/** A line that says nothing: a Markdown fence, or a comment as JSON's dialects write it. */
const ASIDE = /^[ \t]*(```\w*[ \t]*|\/\/([ \t].*)?)$/gm;
/** One between two words may be part of a file's name, and stays. */
const ODD_SPACE = /(?<![\p{L}\p{N}])\p{Zs}|\p{Zs}(?![\p{L}\p{N}])/gu;

export const NOT_UTF8 = 'the file is not in UTF-8, and a character was lost; save it as UTF-8';

export function tidied(text: string): string {
  return text
    .replace(/[\u200b\ufeff]/g, '')
    .replace(ODD_SPACE, ' ')
    .replace(ASIDE, '');
}

/** What may be behind an error on this line, in any format. */
export function suspicionOf(line: string): string | undefined {
  if (line.includes('\ufffd')) return NOT_UTF8;
  return /\s\/\/\s/.test(line) ? 'a comment starts with #, not //' : undefined;
}
