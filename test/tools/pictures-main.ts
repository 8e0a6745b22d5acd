// Makes the README's two pictures, from one run of the demo.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium, type Browser } from 'playwright-core';
import { packageFile } from '../../io/package-file.js';
import { ReplaySource } from '../../viewer/replay/source.js';
import { serve } from '../../viewer/server/serve.js';
import { CHROMIUM, SOFTWARE_WEBGL } from './chromium.js';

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

if (!CHROMIUM) {
  console.error('The pictures need chromium on the PATH.');
  process.exit(2);
}
const folder = mkdtempSync(join(tmpdir(), 'scrutineer-'));
const browser = await chromium.launch({ executablePath: CHROMIUM, args: SOFTWARE_WEBGL });
try {
  execFileSync(process.execPath, [packageFile('dist', 'cli', 'main.js'), ...RUN, '--out', folder]);
  await pictureViewer(browser, folder);
  await pictureReport(browser, folder);
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
