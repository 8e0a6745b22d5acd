import { legible } from './markup.js';

/** A character's width in ems. An SVG cannot measure its text, so this allows for a wide font. */
function advanceOf(character: string): number {
  if (/[ fijlrt.,:;'’()[\]-]/.test(character)) return 0.37;
  if (/[mwMW%#=<>+@×…]|[^\0-\u2e7f]/u.test(character)) return 1;
  return /[A-Z]/.test(character) ? 0.74 : 0.63;
}

export function widthOf(text: string, size = 12): number {
  return Math.ceil(size * [...text].reduce((ems, character) => ems + advanceOf(character), 0));
}

/** Makes text safe for a plot, and cuts it short if it is wider than `width`. */
export function fitted(text: string, width: number, size = 12): string {
  const whole = legible(text);
  if (widthOf(whole, size) <= width) return whole;
  let kept = '';
  for (const character of whole) {
    if (widthOf(`${kept}${character}…`, size) > width) break;
    kept += character;
  }
  return `${kept}…`;
}

export function wrapped(text: string, width: number, size: number): string[] {
  const lines: string[] = [];
  for (const word of legible(text).split(' ')) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && widthOf(longer, size) <= width) lines[lines.length - 1] = longer;
    else lines.push(fitted(word, width, size));
  }
  return lines;
}

/** Like `plural`, with thousands marked. */
export function several(number: number, noun: string): string {
  return `${number.toLocaleString('en-US')} ${noun}${number === 1 ? '' : 's'}`;
}
