import { count } from '../figures.js';
import type { Sheet } from '../sheet.js';
import { sheetDownloads } from './download.js';
import { markup, type Content, type Markup } from './markup.js';

export const MAX_ROWS = 100;

export interface Table {
  /** The name of the table's element, and of the files that it is saved as. */
  name: string;
  head: Content[];
  rows: Content[][];
  /** How many columns are text. The rest are figures. */
  labels: number;
  caption: Content;
  /** What is saved: every row, with nothing rounded. */
  sheet: Sheet;
}

export function drawTable({ name, head, rows, labels, caption, sheet }: Table): Markup {
  const kind = (column: number): string => (column < labels ? 'label' : 'figure');
  const drawRow = (cells: Content[]): Markup =>
    markup`<tr>${cells.map((cell, c) => markup`<td class="${kind(c)}">${cell}</td>`)}</tr>\n`;
  const cut =
    rows.length > MAX_ROWS &&
    ` The first ${MAX_ROWS} of ${count(rows.length)} rows are shown; the saved table has them all.`;
  return markup`<figure id="table-${name}">
<div class="scroll" tabindex="0"><table>
<thead><tr>${head.map((title, c) => markup`<th scope="col" class="${kind(c)}">${title}</th>`)}</tr></thead>
<tbody>
${rows.slice(0, MAX_ROWS).map(drawRow)}</tbody>
</table></div>
<figcaption><p>${caption}${cut}</p>${sheetDownloads(name, sheet)}</figcaption>
</figure>
`;
}
