// The game of `scrutineer play`, in Chromium. Each step waits for what the last must bring about.
import '../../dist/index.js';
import '../tools/web-socket.js';
import { setTimeout as sleep } from 'node:timers/promises';
import { generateKeyPair } from '@libp2p/crypto/keys';
import { chromium } from 'playwright-core';
import { expect, it, onTestFinished, vi } from 'vitest';
import { enter } from '../../examples/hopper-web/enter.js';
import { scrutineer } from '../support/cli.js';
import { needs } from '../support/needs.js';
import { startServing } from '../support/viewing.js';
import { CHROMIUM, LOOPBACK_WEBRTC, WEBRTC_PERMISSIONS } from '../tools/chromium.js';

const FROZEN_MS = 30_000;
const eventually = (check) => vi.waitFor(check, { timeout: 400_000, interval: 250 });
// The first test takes three minutes on two busy cores.
vi.setConfig({ testTimeout: 900_000 });

/** Starts the command and a browser. The test fails if a page throws, or asks anything of another host. */
async function startGame(context, bots, options = {}) {
  needs(context, CHROMIUM, 'Chromium on the PATH');
  const { url, stop } = await startServing(['play', '--bots', String(bots)]);
  const args = [...LOOPBACK_WEBRTC, '--disable-gpu'];
  const browser = await chromium.launch({ executablePath: CHROMIUM, args });
  const viewport = { width: 360, height: 560 };
  const profile = await browser.newContext({
    permissions: WEBRTC_PERMISSIONS,
    viewport,
    ...options,
  });
  profile.setDefaultTimeout(0);
  // Without a GPU, drawing would take most of the machine.
  await profile.addInitScript(() => {
    window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 1000);
  });
  const trouble = [];
  const check = (asked) => asked.url().includes(new URL(url).host) || trouble.push(asked.url());
  onTestFinished(async () => {
    await browser.close();
    expect(trouble).toEqual([]);
  });
  const openTab = async (prepare) => {
    const page = await profile.newPage();
    page.on('pageerror', (error) => trouble.push(error.stack));
    page.on('request', check).on('websocket', check);
    await prepare?.(page);
    await page.goto(url);
    return { page, id: await idIn(page) };
  };
  return { url, stop, openTab };
}

const idIn = (page) => page.getAttribute('#players .me', 'data-player');
const idsIn = (page, list) =>
  page.$$eval(`${list} li`, (items) => items.map(({ dataset }) => dataset.player));
const rowOf = (page, { id }) => page.locator(`#players [data-player="${id}"]`);
/** "direct" is said only of a player whose moves are coming in. */
const seenClear = (page, player) =>
  rowOf(page, player).filter({ hasText: 'direct' }).locator('.standing.clear').waitFor();

/** The page reads the directory once for the relay's address, and again when it has a node. */
function failFirstTry(page) {
  let reads = 0;
  return page.route('**/lobby.json', (route) => (++reads === 2 ? route.abort() : route.continue()));
}

const duplicateOf = (original) => async (page) =>
  page.addInitScript(
    (kept) => {
      // A window's name outlasts a reload, after which the tab has its own storage.
      if (!window.name) Object.assign(sessionStorage, kept);
      window.name = 'duplicate';
    },
    await original.evaluate(() => ({ ...sessionStorage })),
  );

/** The page's own peer, with no page. */
async function nodePlayer(url) {
  const privateKey = await generateKeyPair('Ed25519');
  const { me: player } = await enter(url, { privateKey, store: new Map() });
  const loop = setInterval(() => player.advance(), 16);
  onTestFinished(() => (clearInterval(loop), player.node.stop()));
  player.autopilot();
  return player;
}

it('is played by three tabs and Node over WebRTC, through a reload, the loss of the relay, a cheat and a freeze', async (context) => {
  const { url, stop, openTab } = await startGame(context, 0);
  // They come at once, and only one of them may begin a match.
  const pair = await Promise.all([openTab(), openTab()]);
  const isHost = (await rowOf(pair[0].page, pair[0]).textContent()).includes('host');
  const [host, guest] = isHost ? pair : pair.toReversed();
  const node = await nodePlayer(url);
  const seesAfresh = async ({ id }) => {
    const now = node.match.dueTick;
    await eventually(() => expect(node.seen.get(id)?.tick).toBeGreaterThan(now));
    await eventually(() => expect(node.match.standingOf(id)).toBe('clear'));
  };
  const allSeeEachOther = async (tabs) => {
    for (const tab of tabs) {
      await seesAfresh(tab);
      for (const other of [...tabs, node]) if (other !== tab) await seenClear(tab.page, other);
    }
  };
  await allSeeEachOther([host, guest]);
  expect(node.match.admitter).toBe(host.id);

  const late = await openTab();
  const start = node.seen.get(guest.id).state.y;
  await guest.page.keyboard.down('KeyW');
  await eventually(() => expect(node.seen.get(guest.id).state.y).not.toBe(start));
  await guest.page.reload();
  expect(await idIn(guest.page)).toBe(guest.id);
  await allSeeEachOther([host, guest, late]);
  // It has come back to its place, and has not been given another.
  expect(node.match.players).toHaveLength(4);

  expect(await stop()).toBe(0);
  await eventually(() => {
    const ways = node.node.getConnections().map(({ remoteAddr }) => remoteAddr.toString());
    expect(ways.filter((way) => !way.includes('/webrtc/'))).toEqual([]);
  });
  await allSeeEachOther([host, guest, late]);

  await late.page.click('#cheat');
  await late.page.waitForSelector('dialog:has-text("You were caught")');
  await eventually(() => expect(node.proofs.has(late.id)).toBe(true));
  // Its updates give it away too, and either proof may be the first.
  expect(await guest.page.textContent('#convicted li')).toMatch(/against the rules|signed another/);
  const [download] = await Promise.all([
    host.page.waitForEvent('download'),
    host.page.click('#convicted .proof'),
  ]);
  const verified = await scrutineer(['verify', await download.path(), '--json']);
  expect([verified.code, verified.stdout]).toEqual([0, expect.stringContaining(late.id)]);
  await late.page.close();

  const debuggerOfGuest = await guest.page.context().newCDPSession(guest.page);
  await debuggerOfGuest.send('Debugger.enable');
  await debuggerOfGuest.send('Debugger.pause');
  await eventually(() => expect(node.match.playing).not.toContain(guest.id));
  const silentMs = () => ((node.match.dueTick - node.seen.get(guest.id).tick) * 1000) / 60;
  await sleep(Math.max(0, FROZEN_MS - silentMs()));
  await debuggerOfGuest.send('Debugger.disable');
  await allSeeEachOther([host, guest]);

  await host.page.click('#end');
  const podium = (await node.match.finished).podium.map(({ player }) => player);
  expect(podium.toSorted()).toEqual([host.id, guest.id, node.id].sort());
  // A tab that a slow machine holds up at the end is rightly suspected, but never convicted.
  expect([...node.proofs.keys()]).toEqual([late.id]);
  for (const { page } of [host, guest]) {
    await page.waitForSelector('.podium');
    expect(await idsIn(page, '.podium')).toEqual(podium);
    expect(await idsIn(page, '#convicted')).toEqual([late.id]);
  }
});

it('enters at a second try, has a bot that gives way to a duplicated tab, and goes on when its host is convicted', async (context) => {
  const { openTab } = await startGame(context, 1, { hasTouch: true, isMobile: true });
  const host = await openTab(failFirstTry);
  await host.page.waitForSelector('#players li:has-text("bot · direct")');
  const copy = await openTab(duplicateOf(host.page));
  expect(copy.id).not.toBe(host.id);
  await eventually(async () =>
    expect((await idsIn(host.page, '#players')).sort()).toEqual([host.id, copy.id].sort()),
  );
  await seenClear(copy.page, host);
  expect(await copy.page.isVisible('#end')).toBe(false);

  await host.page.tap('#cheat');
  await host.page.waitForSelector('dialog:has-text("You were caught")');
  // A reload does not clear it.
  await copy.page.waitForSelector('#convicted li');
  await host.page.reload();
  await host.page.waitForSelector('dialog:has-text("You were caught")');
  await copy.page.tap('button:text("Vote to end")');
  await host.page.tap('dialog .again');
  await copy.page.waitForSelector('dialog:has-text("You win")');
  expect(await idsIn(copy.page, '#convicted')).toEqual([host.id]);

  await copy.page.tap('dialog .again');
  await eventually(async () => {
    const again = await idIn(host.page);
    expect(again).not.toBe(host.id);
    expect(await idsIn(copy.page, '#players')).toContain(again);
  });
});
