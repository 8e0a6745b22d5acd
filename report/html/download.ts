import { asCsv, asMarkdown, asRecords, type Sheet } from '../sheet.js';
import { markup, type Markup } from './markup.js';

const TYPES = {
  svg: ['SVG', 'image/svg+xml'],
  csv: ['CSV', 'text/csv'],
  json: ['JSON', 'application/json'],
  md: ['Markdown', 'text/markdown'],
  yaml: ['YAML', 'application/yaml'],
};

/** Larger tables are offered only as CSV, because JSON repeats every column's name in every row. */
const MAX_CELLS = 250_000;

/** The link holds the file, so that it needs neither a script nor a server. */
export function download(name: string, extension: keyof typeof TYPES, text: string): Markup {
  const [label, type] = TYPES[extension];
  const url = `data:${type};charset=utf-8;base64,${Buffer.from(text).toString('base64')}`;
  return markup`<a download="${name}.${extension}" href="${url}">${label}</a>`;
}

export function sheetDownloads(name: string, sheet: Sheet): Markup {
  const csv = download(name, 'csv', asCsv(sheet));
  if (sheet.rows.length * sheet.columns.length > MAX_CELLS)
    return markup`<p class="save">Save this table as ${csv} (it is too large for JSON and Markdown)</p>`;
  const json = download(name, 'json', `${JSON.stringify(asRecords(sheet), null, 2)}\n`);
  return markup`<p class="save">Save this table as ${csv} ${json} ${download(name, 'md', asMarkdown(sheet))}</p>`;
}
