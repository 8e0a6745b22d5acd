// Serves a module of this folder to Chromium, bundled from the build as a user's program would be.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { relative, resolve } from 'node:path';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { afterAll, expect } from 'vitest';
import { needs } from '../support/needs.js';
import { CHROMIUM } from '../tools/chromium.js';

/** A test's import of a source file is given the built one, as in Node. */
const built = {
  name: 'built',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\./ }, ({ path, resolveDir }) => {
      const file = relative('.', resolve(resolveDir, path));
      return /^(test|dist|node_modules|\.\.)/.test(file) ? null : { path: resolve('dist', file) };
    }),
};

async function open(module) {
  const { outputFiles } = await build({
    entryPoints: [`test/page/${module}.ts`],
    bundle: true,
    globalName: 'inPage',
    write: false,
    plugins: [built],
  });
  const server = createServer(({ url }, response) => {
    const isScript = url === '/page.js';
    response.setHeader('content-type', `text/${isScript ? 'javascript' : 'html'}; charset=utf-8`);
    response.end(isScript ? outputFiles[0].contents : '<script src="/page.js"></script>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  // SwiftShader, with a GPU or without.
  const args = ['--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader', '--disable-quic'];
  const browser = await chromium.launch({ executablePath: CHROMIUM, args });
  return { server, browser, profile: await browser.newContext() };
}

/**
 * Gives a function that opens a tab, all in one profile. `tab.call(name, ...args)` calls an export of
 * the module there. The test fails if the page throws.
 */
export function tabsOf(module) {
  let opened;
  afterAll(async () => {
    const { server, browser } = (await opened) ?? {};
    await browser?.close();
    server?.close();
  });
  return async (context, { before = undefined, keep = false } = {}) => {
    needs(context, CHROMIUM, 'Chromium on the PATH');
    const { server, profile } = await (opened ??= open(module));
    const page = await profile.newPage();
    page.setDefaultTimeout(0);
    const thrown = [];
    page.on('pageerror', (error) => thrown.push(error.stack));
    context.onTestFinished(async () => {
      if (!keep) await page.close();
      expect(thrown).toEqual([]);
    });
    if (before) await page.addInitScript(before);
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    const call = (...all) => page.evaluate(([name, ...args]) => inPage[name](...args), all);
    return { page, call };
  };
}
