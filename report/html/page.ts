import { createHash } from 'node:crypto';
import { stringify } from 'yaml';
import type { Scenario } from '../../sim/scenario/schema.js';
import { download } from './download.js';
import { Markup, markup, type Content } from './markup.js';
import { STYLE } from './style.js';

/** No script, no request, and no style but this one. */
const POLICY = `default-src 'none'; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'; img-src data:; base-uri 'none'; form-action 'none'`;

export interface PageSection {
  id: string;
  title: string;
  body: Content;
}

export function drawPage(
  kind: string,
  name: string,
  lead: Content,
  sections: PageSection[],
): string {
  // The empty icon keeps a browser from asking a server for one.
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${name} · Scrutineer ${kind}</title>
<link rel="icon" href="data:,">
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header>
<p class="kind">Scrutineer ${kind}</p>
<h1>${name}</h1>
${lead}
<nav>${sections.map(({ id, title }) => markup`<a href="#${id}">${title}</a>`)}</nav>
</header>
<main>
${sections.map(({ id, title, body }) => markup`<section id="${id}">\n<h2>${title}</h2>\n${body}</section>\n`)}</main>
</body>
</html>
`.source;
}

export function notice(tone: 'note' | 'warning' | 'failure', lead: string, text: Content): Markup {
  return markup`<div class="notice ${tone}"><strong>${lead}</strong> ${text}</div>\n`;
}

const MAX_WARNINGS = 10;

export function drawWarnings(warnings: readonly string[]): Content {
  const notices = warnings.map((warning) => notice('warning', 'Warning:', warning));
  const rest = notices.splice(MAX_WARNINGS);
  return [
    notices,
    rest.length > 0 &&
      markup`<details><summary>More warnings: ${rest.length}</summary>${rest}</details>`,
  ];
}

export function drawTiles(tiles: [label: string, value: Content][]): Markup {
  return markup`<dl class="tiles">${tiles.map(([label, value]) => markup`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>\n`;
}

export function reproduceSection(
  scenario: Scenario,
  command: string,
  remark: Content,
): PageSection {
  const yaml = stringify(scenario, { aliasDuplicateObjects: false });
  return {
    id: 'scenario',
    title: 'Run it again',
    body: markup`<p>${remark}</p>
<pre id="command">${command}</pre>
<pre id="resolved">${yaml}</pre>
<p class="save">Save this scenario as ${download('scenario', 'yaml', yaml)}</p>
`,
  };
}
