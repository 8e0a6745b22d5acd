// Makes the README's pictures: two from one run of the demo, and one of the game. With `game`, only that.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium, type Browser, type Page } from 'playwright-core';
import { packageFile } from '../../io/package-file.js';
import { ReplaySource } from '../../viewer/replay/source.js';
import { serveGame } from '../../viewer/server/game.js';
import { serve } from '../../viewer/server/serve.js';
import { CHROMIUM, LOOPBACK_WEBRTC, SOFTWARE_WEBGL, WEBRTC_PERMISSIONS } from './chromium.js';

const RUN = ['run', 'demo', '--set', 'network.transport=virtual', '--record'];
const SHARP = { deviceScaleFactor: 1.5, reducedMotion: 'reduce' } as const;

async function pictureViewer(browser: Browser, folder: string): Promise<void> {
  const source = new ReplaySource(folder);
  const lies = (peer: number) =>
    source.explain(peer)?.segment?.committee.filter(({ vote }) => vote?.true === false).length ?? 0;
  const [{ peer }] = source
    .verdicts()
    .filter(({ offence }) => offence === 'bad-segment')
    .sort((a, b) => lies(b.peer) - lies(a.peer));

  const serving = await serve(source, { port: 0 });
  try {
    const page = await browser.newPage({ ...SHARP, viewport: { width: 1280, height: 760 } });
    page.setDefaultTimeout(0);
    await page.goto(serving.url);
    await page.click(`#verdicts [data-peer="${peer}"] button`);
    await page.waitForSelector('#labels :text("first bad tick")');
    await page.waitForSelector('#stage[aria-busy=false]');
    await page.screenshot({ path: packageFile('docs', 'images', 'viewer.jpg'), quality: 92 });
    await page.close();
  } finally {
    await serving.close();
  }
}

async function pictureReport(browser: Browser, folder: string): Promise<void> {
  const page = await browser.newPage({ ...SHARP, viewport: { width: 1100, height: 760 } });
  page.setDefaultTimeout(0);
  await page.goto(pathToFileURL(join(folder, 'report.html')).href);
  const { x, y, width, height } = (await page
    .locator('#plot-timeline svg:visible')
    .first()
    .boundingBox())!;
  await page.screenshot({
    path: packageFile('docs', 'images', 'report.png'),
    fullPage: true,
    clip: { x: x - 32, y: y - 16, width: width + 64, height: height + 20 },
  });
}

/** The host's view, just after a second tab has cheated. */
async function pictureGame(browser: Browser): Promise<void> {
  const serving = await serveGame({ port: 0 }, 3);
  const openTab = async (): Promise<Page> => {
    const viewport = { width: 1200, height: 620 };
    const page = await browser.newPage({ ...SHARP, viewport, permissions: WEBRTC_PERMISSIONS });
    page.setDefaultTimeout(0);
    // Frames wait until they are wanted, since drawing them without a GPU would starve the peers.
    await page.addInitScript('requestAnimationFrame = (draw) => (globalThis.draw = draw)');
    await page.goto(serving.url);
    await page.waitForSelector('#players .me');
    return page;
  };
  try {
    const [host, cheater] = [await openTab(), await openTab()];
    await cheater.waitForSelector('#players .coins:text-is("7")');
    await host.waitForSelector('#players:not(:has(.suspected))');
    await Promise.all([cheater.keyboard.press('KeyC'), cheater.keyboard.down('KeyD')]);
    await host.evaluate(`new Promise((resolve) => {
      const drawing = setInterval(() => {
        draw(performance.now());
        if (document.querySelector('#convicted li')) resolve(clearInterval(drawing));
      }, 60);
    })`);
    await host.screenshot({ path: packageFile('docs', 'images', 'game.png') });
    await Promise.all([host.close(), cheater.close()]);
  } finally {
    await serving.close();
  }
}

if (!CHROMIUM) {
  console.error('The pictures need chromium on the PATH.');
  process.exit(2);
}
const folder = mkdtempSync(join(tmpdir(), 'scrutineer-'));
const browser = await chromium.launch({
  executablePath: CHROMIUM,
  args: [...SOFTWARE_WEBGL, ...LOOPBACK_WEBRTC],
});
try {
  await pictureGame(browser);
  if (process.argv[2] !== 'game') {
    execFileSync(process.execPath, [
      packageFile('dist', 'cli', 'main.js'),
      ...RUN,
      '--out',
      folder,
    ]);
    await pictureViewer(browser, folder);
    await pictureReport(browser, folder);
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
