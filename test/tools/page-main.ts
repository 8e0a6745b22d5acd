// What refereeing takes of a page's main thread, in the game of `scrutineer play` with eight players.
// One is a tab, and the others are in this process.
import { SourceMap, type SourceMapPayload } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { chromium, type Browser, type CDPSession, type Page } from 'playwright-core';
import { RULES } from '../../examples/hopper-web/player.js';
import { packageFile } from '../../io/package-file.js';
import { serveGame } from '../../viewer/server/game.js';
import { CHROMIUM, LOOPBACK_WEBRTC, WEBRTC_PERMISSIONS } from './chromium.js';
import { startNodePlayers } from './node-players.js';

const PLAYERS = 8;
const LEAST_SHOWN = 0.95;
const WARM_UP_MS = 10_000;
const MEASURED_MS = 20_000;

/** A sample goes to the innermost frame that one of these claims. Shared helpers go to their callers. */
const PARTS = {
  'refereeing: signatures and hashes': /libsodium|^net\/primitives/,
  'refereeing: the store': /idb-keyval|^embed\/store/,
  'refereeing: the rest': /^(protocol|referee|peer|games|embed|net)\//,
  libp2p: /node_modules\/(@libp2p|libp2p|@chainsafe|it-|main-event)/,
  'the page itself': /^examples\//,
};
const OTHER = 'the browser and its collector';

/** The same page as is shipped, with a map from its lines to its sources. */
async function bundle(): Promise<{ code: string; map: SourceMap }> {
  const { outputFiles } = await build({
    absWorkingDir: packageFile(),
    entryPoints: ['examples/hopper-web/main.ts'],
    outfile: 'main.js',
    conditions: ['scrutineer-source'],
    bundle: true,
    format: 'esm',
    sourcemap: 'external',
    write: false,
  });
  const [map, code] = outputFiles.map(({ text }) => text);
  return { code, map: new SourceMap(JSON.parse(map) as SourceMapPayload) };
}

/** It draws nothing, since without a GPU that would starve the peers. It counts the moves that it is shown. */
async function openTab(browser: Browser, url: string, code: string): Promise<Page> {
  const page = await browser.newPage({ permissions: WEBRTC_PERMISSIONS });
  page.setDefaultTimeout(0);
  await page.addInitScript('requestAnimationFrame = () => 0; globalThis.moves = 0');
  const body = code.replace('void seen.set(', 'void (globalThis.moves++, seen).set(');
  await page.route('**/main.js', (route) =>
    route.fulfill({ contentType: 'text/javascript', body }),
  );
  await page.goto(url);
  await page.waitForSelector('#players .me');
  return page;
}

async function counters(page: Page, session: CDPSession): Promise<number[]> {
  const { metrics } = await session.send('Performance.getMetrics');
  const cpuS = metrics.find(({ name }) => name === 'ThreadTime')!.value;
  return [performance.now() / 1000, cpuS, await page.evaluate<number>('moves')];
}

/** Each part's share of the samples in which the thread was not idle. */
async function profileOf(session: CDPSession, map: SourceMap): Promise<Map<string, number>> {
  await session.send('Profiler.enable');
  await session.send('Profiler.start');
  await sleep(MEASURED_MS);
  const { nodes } = (await session.send('Profiler.stop')).profile;
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const hits = new Map([...Object.keys(PARTS), OTHER].map((part) => [part, 0]));
  const visit = (id: number, callers: string): void => {
    const { callFrame, hitCount = 0, children = [] } = byId.get(id)!;
    if (callFrame.functionName === '(idle)') return;
    const entry = callFrame.url.endsWith('/main.js')
      ? map.findEntry(callFrame.lineNumber, callFrame.columnNumber)
      : {};
    const source = 'originalSource' in entry ? String(entry.originalSource) : '';
    const part = Object.entries(PARTS).find(([, files]) => files.test(source))?.[0] ?? callers;
    hits.set(part, hits.get(part)! + hitCount);
    for (const child of children) visit(child, part);
  };
  visit(nodes[0].id, OTHER);
  const all = [...hits.values()].reduce((sum, count) => sum + count);
  return new Map([...hits].map(([part, count]) => [part, count / all]));
}

if (!CHROMIUM) {
  console.error('This benchmark needs chromium on the PATH.');
  process.exit(2);
}
const { code, map } = await bundle();
const serving = await serveGame({ port: 0 }, 0);
const stopPlayers = await startNodePlayers(serving.url, PLAYERS - 1);
const browser = await chromium.launch({ executablePath: CHROMIUM, args: LOOPBACK_WEBRTC });
try {
  const page = await openTab(browser, serving.url, code);
  const direct = page.locator('#players li', { hasText: 'direct' });
  await direct.nth(PLAYERS - 2).waitFor();
  await sleep(WARM_UP_MS);

  // The total is taken with the profiler off, and in CPU time, which other programs do not add to.
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable');
  const before = await counters(page, session);
  await sleep(MEASURED_MS);
  const [wallS, cpuS, moves] = (await counters(page, session)).map((now, i) => now - before[i]);
  const shares = await profileOf(session, map);

  const percent = (share: number): string => `${(100 * share).toFixed(1)}%`.padStart(6);
  const line = (name: string, share: number): void =>
    console.log(`${percent((share * cpuS) / wallS)}  ${name}`);
  const refereeing = [...shares].filter(([part]) => part.startsWith('refereeing'));
  const shown = moves / (wallS * (PLAYERS - 1) * RULES.updateRate);
  console.log(
    `${1 + (await direct.count())} players over WebRTC; the tab was shown ${percent(shown).trim()} of their updates. Of its main thread:`,
  );
  line(
    'refereeing',
    refereeing.reduce((sum, [, share]) => sum + share, 0),
  );
  for (const [part, share] of shares) line(part.replace('refereeing:', ' '), share);
  line('in all', 1);
  if (shown < LEAST_SHOWN) {
    console.error(
      'The players did not keep up, so these figures are too low. Use an idle machine.',
    );
    process.exitCode = 1;
  }
} finally {
  await browser.close();
  await stopPlayers();
  await serving.close();
}
// WebRTC's threads would keep the process alive.
process.exit();
