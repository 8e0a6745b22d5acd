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

/** Counts the last picture's calls where WebGL gets them, and not by the page's own word. */
export function countDrawCalls() {
  const gl = WebGL2RenderingContext.prototype;
  for (const name of Object.keys(gl).filter((key) => /^(clear$|draw(Arrays|Elements))/.test(key))) {
    const original = gl[name];
    gl[name] = function (...args) {
      if (name === 'clear') window.drawn = { calls: 0, mostInstances: 0 };
      else window.drawn.calls++;
      if (name === 'drawArraysInstanced')
        window.drawn.mostInstances = Math.max(window.drawn.mostInstances, args[3]);
      return original.apply(this, args);
    };
  }
}

/** Drops the page's timers of `leastMs` or more, which would take a busy machine for a dead server. */
export function dropTimers(page, leastMs) {
  return page.addInitScript((least) => {
    const { setTimeout } = window;
    window.setTimeout = (run, ms) => (ms >= least ? undefined : setTimeout(run, ms));
  }, leastMs);
}
