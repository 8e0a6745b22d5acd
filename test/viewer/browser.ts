import { chromium } from 'playwright-core';
import { afterAll, expect } from 'vitest';
import { CHROMIUM, SOFTWARE_WEBGL } from '../tools/chromium.js';
import { needs } from '../support/needs.js';

let launched;
afterAll(async () => (await launched)?.close());

/**
 * A small page with WebGL, not yet at any address. The test fails if it logs an error, or asks
 * anything of a server other than the one at `url`.
 */
export async function pageFor(context, url, options = {}, expectedError = undefined) {
  needs(context, CHROMIUM, 'Chromium on the PATH');
  launched ??= chromium.launch({ executablePath: CHROMIUM, args: SOFTWARE_WEBGL });
  const viewport = { width: 360, height: 520 };
  const page = await (await launched).newPage({ viewport, ...options });
  // Only the test's own, generous limit applies, so that a slow machine fails nothing.
  page.setDefaultTimeout(0);
  const trouble = [];
  const check = (asked) =>
    new URL(asked.url()).host === new URL(url).host || trouble.push(asked.url());
  page.on('console', (message) => {
    if (message.type() === 'error' && !expectedError?.test(message.text()))
      trouble.push(message.text());
  });
  page.on('pageerror', (error) => trouble.push(error.message));
  page.on('request', check).on('websocket', check);
  context.onTestFinished(async () => {
    await page.close();
    expect(trouble).toEqual([]);
  });
  return page;
}
