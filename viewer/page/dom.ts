type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number>;

const SVG = 'http://www.w3.org/2000/svg';

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** A string among the children is only ever text. */
export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS(SVG, tag), attributes, children);
}

/** One of the symbols in index.html. The style sheet colours it by its name. */
export function icon(name: string): SVGElement {
  return svg(
    'svg',
    { class: `icon ${name}`, 'aria-hidden': 'true' },
    svg('use', { href: `#i-${name}` }),
  );
}

export function button(
  action: () => void,
  attributes: Attributes,
  ...children: Child[]
): HTMLButtonElement {
  const made = html('button', { type: 'button', ...attributes }, ...children);
  made.onclick = action;
  return made;
}

/** Leaves unchanged text alone, which avoids a layout and a repeat from a screen reader. */
export function write(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

function fill<T extends Element>(element: T, attributes: Attributes, children: Child[]): T {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  for (const child of children) if (child) element.append(child);
  return element;
}
