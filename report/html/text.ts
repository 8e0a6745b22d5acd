import { legible } from './markup.js';

/** An SVG cannot measure its own text, so room is left for a wide sans-serif. */
export function widthOf(text: string, size = 12): number {
  return 0.56 * size * text.length;
}

/** Fit for a plot, and cut short if it is wider than `width`. */
export function fitted(text: string, width: number, size = 12): string {
  const characters = [...legible(text)];
  const room = Math.max(2, Math.floor(width / widthOf(' ', size) + 0.01));
  return (characters.length > room ? [...characters.slice(0, room - 1), '…'] : characters).join('');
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
