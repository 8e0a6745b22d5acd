import { inert } from '../terminal.js';

/** HTML or SVG that may be written as it is. Any other value is text, and is escaped. */
export class Markup {
  constructor(readonly source: string) {}
}

/** `false` and `undefined` write nothing, so that a part can hang on a condition. */
export type Content = Markup | string | number | false | undefined | readonly Content[];

/** Spells out every character that XML forbids, or that would reorder the text around it. */
export function legible(text: string): string {
  return inert(text).replace(/[\p{Cs}\ufffe\uffff]/gu, '\ufffd');
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === false || content === undefined) return '';
  if (typeof content === 'object') return content.map(sourceOf).join('');
  return String(content)
    .split('\n')
    .map(legible)
    .join('\n')
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Not named `html`, because Prettier would reflow such a template and so change its text. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, i) => part + sourceOf(values[i])).join(''));
}
