import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import Papa from 'papaparse';
import { chromium } from 'playwright-core';
import { afterAll, expect } from 'vitest';
import { CHROMIUM as executablePath } from '../tools/chromium.js';
import { scratchFile } from '../support/files.js';
import { needs } from '../support/needs.js';

export const HOSTILE =
  '</title></text></pre><script>alert(1)</script><img src=x onerror=alert(1)> &amp; "\'|';

let launched;
let opened = 0;
afterAll(async () => (await launched)?.close());

/** Opens a page as a file, offline. The test fails if the page logs, prompts or asks for anything. */
export async function open(context, html, width = 1280) {
  needs(context, executablePath, 'Chromium on the PATH');
  launched ??= chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  const page = await (await launched).newPage({ viewport: { width, height: 900 }, offline: true });
  // Only the test's own, generous limit applies, so that a slow machine fails nothing.
  page.setDefaultTimeout(0);
  const url = pathToFileURL(scratchFile(`page-${opened++}.html`, html)).href;
  const trouble = [];
  page.on('console', (message) => trouble.push(message.text()));
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('dialog', (dialog) => trouble.push(dialog.message()) && dialog.dismiss());
  page.on('request', (request) => request.url() === url || trouble.push(request.url()));
  context.onTestFinished(async () => {
    await page.close();
    expect(trouble).toEqual([]);
  });
  await page.goto(url);
  await page.$$eval('details', (all) => all.forEach((details) => (details.open = true)));
  return page;
}

/** Clicks a link, and reads the file that the browser saved. */
export async function save(page, name) {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.click(`a[download="${name}"]`),
  ]);
  expect(download.suggestedFilename()).toBe(name);
  return readFileSync(await download.path(), 'utf8');
}

export function recordsOf(csv) {
  return Papa.parse(csv, { header: true, dynamicTyping: true, skipEmptyLines: true }).data;
}

/** The text of each cell. */
export function rowsOf(page, table) {
  return page.$$eval(`#table-${table} tbody tr`, (rows) =>
    rows.map((row) => [...row.cells].map((cell) => cell.innerText.replace(/\s+/g, ' '))),
  );
}

/** The text that an SVG file shows, by the browser's XML parser, which forgives nothing. */
export async function textsOf(page, svg) {
  const { root, errors, texts } = await page.evaluate((source) => {
    const xml = new DOMParser().parseFromString(source, 'image/svg+xml');
    return {
      root: xml.documentElement.namespaceURI,
      errors: xml.querySelectorAll('parsererror, script, img').length,
      texts: [...xml.querySelectorAll('text')].map((text) => text.textContent),
    };
  }, svg);
  expect([root, errors]).toEqual(['http://www.w3.org/2000/svg', 0]);
  return texts;
}

/** Neither the page nor the text in any plot may reach past its edge. */
export async function expectToFit(page) {
  const outside = await page.evaluate(() => [
    ...(document.documentElement.scrollWidth > innerWidth ? ['the page'] : []),
    ...[...document.querySelectorAll('svg text')].flatMap((text) => {
      const [inner, outer] = [text, text.ownerSVGElement].map((one) => one.getBoundingClientRect());
      return inner.left < outer.left - 1 || inner.right > outer.right + 1 ? text.textContent : [];
    }),
  ]);
  expect(outside).toEqual([]);
}
