import { download } from './download.js';
import { markup, type Content, type Markup } from './markup.js';
import { drawPicture, type Picture } from './picture.js';

const WIDE = 800;
const NARROW = 360;

/** Draws the figures of one page, and keeps each as a file. */
export class Gallery {
  /** By name, with no extension. */
  readonly svgs = new Map<string, string>();

  /** It is drawn twice, because a wide plot shrunk to fit a phone cannot be read. */
  figure(name: string, pictureAt: (width: number) => Picture, caption: Content): Markup {
    const [wide, narrow] = [WIDE, NARROW].map((width) => drawPicture(pictureAt(width), width));
    const file = `${wide.source}\n`;
    this.svgs.set(name, file);
    return markup`<figure id="plot-${name}">
<div class="wide">${wide}</div>
<div class="narrow">${narrow}</div>
<figcaption><p>${caption}</p><p class="save">Save this plot as ${download(name, 'svg', file)}</p></figcaption>
</figure>
`;
  }
}
