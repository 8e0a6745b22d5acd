import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SHIP_FLOATS } from '../../viewer/api.js';
import { ReplaySource } from '../../viewer/replay/source.js';
import { serve } from '../../viewer/server/serve.js';
import { scrutineer } from '../support/cli.js';
import { scratch, scratchFile } from '../support/files.js';
import { countDrawCalls, dropTimers, pageFor } from './browser.js';
import { eventually } from './live.js';

const HOSTILE = '<img src=x onerror=alert(1)>';

/** With reduced motion a replay opens paused, and the camera does not glide. */
async function open(context, source, prepare = undefined, options = {}) {
  const serving = await serve(source, { port: 0 });
  context.onTestFinished(() => serving.close());
  const page = await pageFor(context, serving.url, {
    reducedMotion: 'reduce',
    deviceScaleFactor: 0.5,
    ...options,
  });
  await page.addInitScript(countDrawCalls);
  await prepare?.(page);
  await page.goto(serving.url);
  return page;
}

async function scrubTo(page, tick) {
  await page.waitForSelector('#leaders li', { state: 'attached' });
  await page.fill('#scrubber', `${tick}`);
  await page.waitForSelector(`body:has(#tick:text-is("tick ${tick}")) #stage[aria-busy=false]`);
}

/** Finds and reads in one step, so that no redraw comes between the two. */
function readAll(page, selector, property) {
  return page.evaluate(
    ([all, name]) => [...document.querySelectorAll(all)].map((one) => one[name]),
    [selector, property],
  );
}

async function rowsOf(page, selector) {
  const rows = await readAll(page, selector, 'innerText');
  return rows.map((row) => row.split(/\s+/).join(' ').trim());
}

/** Two minutes of ships that fly in a block. Each has reached as many targets as the tick's number. */
function blockOf(ships, live = false) {
  const peers = Array.from({ length: ships }, (_, peer) => peer);
  const source = {
    info: {
      format: 1,
      name: HOSTILE,
      live,
      tick_rate: 40,
      epoch_ticks: 40,
      ticks: 4800,
      end_tick: 4800,
      bounds: [4000, 4000, 4000],
      target_radius: 8,
      courses: peers.map((peer) => [[peer, 0, 0]]),
      ships: peers.map((peer) => ({ id: `${peer}`, radius: 2, course: peer, human: false })),
      bodies: [],
    },
    newestTick: live ? 10 : 4800,
    convicts: peers.filter((peer) => peer % 10 === 1),
    framesRead: 0,
    frames(from, count, step) {
      source.framesRead += count;
      const size = 1 + ships * SHIP_FLOATS.length;
      const floats = new Float32Array(count * size);
      for (let i = 0, tick = from; i < count; i++, tick += step) {
        floats[i * size] = tick;
        for (const peer of peers) {
          const ship = [
            tick / 4,
            9 * (peer % 40),
            9 * Math.floor(peer / 40),
            1,
            0,
            0,
            0,
            1,
            0,
            0,
            tick,
            1,
          ];
          floats.set(ship, i * size + 1 + peer * SHIP_FLOATS.length);
        }
      }
      return floats;
    },
    state: (tick) => ({ tick, peers: [] }),
    marks: () => source.convicts.map((peer) => ({ kind: 'conviction', tick: 5, peer })),
    podium: () => [],
    truth: () => ({ peers: [], deeds: [] }),
    verdicts: () => source.convicts.map((peer) => ({ peer, tick: 5, offence: null, detail: '' })),
    subscribe: (listener) => ((source.tell = listener), () => {}),
  };
  return source;
}

async function recorded(name, changes = {}) {
  const scenario = {
    peers: 6,
    duration: 2,
    game: { epoch: 0.25 },
    network: { transport: 'virtual' },
    referees: { sample_rate: 1, seats: 5, hidden_seats: 0 },
    cheaters: [{ count: 1, cheat: 'teleport', distance: 20, start: 0.6, every: 'once' }],
    corrupt_referees: [{ count: 1, lie: 'acquit' }],
    ...changes,
  };
  const [file, out] = [scratchFile(`${name}.json`, JSON.stringify(scenario)), join(scratch, name)];
  await scrutineer(['run', file, '--record', '--out', out]);
  return new ReplaySource(out);
}

const rolesIn = (source) =>
  ['cheater', 'corrupt-referee'].map((wanted) =>
    source.truth().peers.findIndex(({ role }) => role === wanted),
  );

describe('the viewer in Chromium', () => {
  test("draws a module's level, and explains its verdict", async (context) => {
    const out = join(scratch, 'hopper');
    const set = [
      'seed=3',
      'duration=4',
      'cheaters=[{cheat: speed, start: 0.5}]',
      'referees.sample_rate=1',
    ];
    await scrutineer([
      'run',
      'hopper',
      ...set.flatMap((one) => ['--set', one]),
      '--record',
      '--out',
      out,
    ]);
    const source = new ReplaySource(out);
    const cheater = source.truth().peers.findIndex(({ role }) => role === 'cheater');
    const page = await open(context, source);
    await scrubTo(page, 10);
    const { calls } = await page.evaluate(() => window.drawn);
    const bare = Object.create(source, { info: { value: { ...source.info, level: [] } } });
    const without = await open(context, bare);
    await scrubTo(without, 10);
    // Boxes, their edges and spheres, in place of one floor.
    expect(calls - (await without.evaluate(() => window.drawn)).calls).toBe(2);

    await scrubTo(page, source.explain(cheater).tick);
    await page.click(`#verdicts [data-peer="${cheater}"] button`);
    await page.waitForSelector('figcaption');
    expect(await page.innerText('.sentence')).toMatch(/ends the epoch 0\.[\d]+ m from where/);
  });

  test('replays a run, scrubs to a conviction and explains it', async (context) => {
    const [source, out] = [await recorded('replay'), join(scratch, 'replay')];
    const [cheater, liar] = rolesIn(source);
    const { tick, segment } = source.explain(cheater);
    const page = await open(context, source);
    const row = `#leaders [data-peer="${cheater}"]`;

    await scrubTo(page, tick - 1);
    expect(await page.innerText(row)).not.toContain('convicted');
    await scrubTo(page, tick);
    expect(await page.innerText(row)).toMatch(/convicted\s+teleport/);

    const places = source.podium().map(({ peer, score }, place) => {
      const tag = place === 0 ? ' winner' : '';
      return `${place + 1} Peer ${peer}${tag} ${score}`;
    });
    expect(places).toHaveLength(3);
    expect(await rowsOf(page, '#podium.ahead li')).toEqual(places);

    await page.click(`#verdicts [data-peer="${cheater}"] button`);
    await page.waitForSelector('#labels :text("claimed")');
    await page.waitForSelector('#labels :text("by the rules")');
    expect(await page.innerText('#verdict-title')).toBe(`Peer ${cheater} convicted`);
    await page.waitForSelector(`#tick:text-is("tick ${segment.strayed_tick}")`);
    expect(await page.evaluate(() => location.hash)).toContain(`tick=${segment.strayed_tick}&`);
    expect(await page.innerText('#verdict-body p')).toMatch(
      new RegExp(`^At [\\d.]+ s peer ${cheater} is 20.0 m from where`),
    );
    expect(await page.innerText('figcaption')).toContain('up to 20 m');
    expect(await rowsOf(page, '#committee tbody tr')).toEqual(
      segment.committee.map(({ peer }) =>
        peer === liar
          ? `Peer ${peer}acquit public clean false`
          : `Peer ${peer} public violation at ${segment.first_bad_tick} true`,
      ),
    );
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.click('a[download]'),
    ]);
    const [saved, written] = [
      await download.path(),
      join(out, 'proofs', `peer-${cheater}.json`),
    ].map((file) => JSON.parse(readFileSync(file, 'utf8')));
    expect(saved).toEqual(written);
    await page.evaluate(() => {
      const { fetch } = window;
      window.fetch = (path) =>
        path.includes('proofs') ? Promise.reject(new TypeError('Failed to fetch')) : fetch(path);
    });
    await page.click('a[download]');
    await page.waitForSelector(':text("The proof was not saved. The server does not answer.")');

    // The camera leaves the evidence for the conviction, and comes back for the first bad tick.
    await page.click('dt:text("Convicted at") + dd button');
    await page.waitForSelector('#labels :text("claimed")', { state: 'hidden' });
    await page.click('dt:text("First bad tick") + dd button');
    await page.waitForSelector('#labels :text("claimed")');
    // Space is not the clicked link's.
    await page.keyboard.press('Space');
    await page.waitForSelector(`#tick:text-is("tick ${source.newestTick}")`);
    await page.waitForSelector('#labels :text("claimed")', { state: 'hidden' });

    // From here on, by keyboard alone, and then by the scrubber's mark.
    expect(await page.locator('#cheats button').count()).toBeGreaterThan(0);
    await page.keyboard.press('t');
    await eventually(() => page.locator('#cheats button, .tag.truth, div.truth').count()).toBe(0);
    await page.keyboard.press('Escape');
    expect(await page.innerText(':focus')).toContain(`Peer ${cheater}`);
    await page.keyboard.press('f');
    await page.waitForSelector('#follow[aria-pressed=true]');
    await page.click('#convictions button');
    await page.waitForSelector('#explanation:visible');
    await scrubTo(page, source.newestTick - 3);
    await page.keyboard.press('k');
    await page.waitForSelector(`#tick:text-is("tick ${source.newestTick}")`);
    await page.waitForSelector('#podium:not(.ahead)', { state: 'attached' });
    expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(
      true,
    );
  });

  test("keeps its view in its address, and calls no path of the cheater its liar's", async (context) => {
    const source = await recorded('blind', {
      seed: 3,
      referees: { sample_rate: 0.3, seats: 5, hidden_seats: 0 },
      cheaters: [{ count: 1, cheat: 'teleport', distance: 20, start: 0.3, every: 0.25 }],
    });
    const [cheater, liar] = rolesIn(source);
    const page = await open(context, source, undefined, { hasTouch: true, isMobile: true });
    await page.click(`#verdicts [data-peer="${cheater}"] button`);
    await page.waitForSelector(':text("got no vote, since no seat called an audit")');
    const marks = await readAll(page, '.lane button', 'offsetHeight');
    expect(marks.length).toBeGreaterThan(1);
    expect(Math.min(...marks)).toBeGreaterThanOrEqual(24);

    await page.keyboard.press('t');
    await page.keyboard.press('f');
    for (const tick of [5, 6, 7]) {
      await scrubTo(page, tick);
      expect(await page.evaluate(() => location.hash)).toContain(`tick=${tick}&`);
    }
    await page.reload();
    await page.waitForSelector(`#verdict-title:has-text("Peer ${cheater}")`);
    await page.waitForSelector(`#follow[aria-pressed=true]:text-is("Follow ${cheater}")`);
    expect(await page.innerText('#tick')).toBe('tick 7');
    expect(await page.locator('#cheats button, .tag.truth, div.truth').count()).toBe(0);
    expect(await page.innerText('#verdict-body')).not.toContain('had cheated');

    await page.evaluate((peer) => {
      const old = location.hash;
      location.hash = `verdict=${peer}&follow=99&tick=x`;
      // As a frame does that comes before the event.
      history.replaceState(null, '', old);
    }, liar);
    await page.waitForSelector(`#verdict-title:has-text("Peer ${liar}")`);
    expect(await page.innerText('#verdict-body')).not.toMatch(/\bits\b/i);
    expect(await page.innerText('figcaption')).toContain(`Peer ${cheater}'s path`);
  });

  test('tells apart the ships that fly one track, and plots a small jump', async (context) => {
    const out = join(scratch, 'tracks');
    await scrutineer(['run', 'tracks', '--set', 'baselines=[]', '--record', '--out', out]);
    const page = await open(context, new ReplaySource(out));
    await scrubTo(page, 300);
    await page.waitForSelector('#labels :text-is("Peers 0–7, 9–10")');
    await page.click('#verdicts [data-peer="8"] button');
    await page.waitForSelector('figcaption');
    expect(await page.innerText('figcaption')).toMatch(/by up to 30(\.\d)? cm in one tick/);
  });

  test('says when a majority was wrong, and whose recount shows it', async (context) => {
    const source = await recorded('framed', {
      referees: { sample_rate: 1, seats: 3, hidden_seats: 0, tally: 'majority' },
      cheaters: [],
      corrupt_referees: [{ count: 4, lie: 'frame', start: 0 }],
    });
    const { peer } = source
      .verdicts()
      .find(({ peer }) => source.explain(peer).segment.mover === peer);
    const page = await open(context, source);
    await page.click(`#verdicts [data-peer="${peer}"] button`);
    await page.waitForSelector(`:text("The majority was wrong: peer ${peer} kept the rules")`);
    expect(await page.innerText('#verdict-body')).toContain('This recount is the laboratory’s');
    await page.keyboard.press('t');
    await page.waitForSelector('div.truth', { state: 'detached' });
    expect(await page.innerText('#verdict-body')).not.toMatch(/peer \d, which it knows/);
  });

  test('stops at a false update, and says that its segment is lawful', async (context) => {
    const source = await recorded('two-faced', {
      network: { transport: 'virtual', update_rate: 20 },
      cheaters: [{ count: 1, cheat: 'false-update', start: 0.6 }],
      corrupt_referees: [],
    });
    const [{ peer, detail }] = source.verdicts();
    const page = await open(context, source);
    await page.click(`#verdicts [data-peer="${peer}"] button`);
    await page.waitForSelector(':text("The segment, which is drawn here, keeps the rules")');
    const seconds = /^At ([\d.]+) s/.exec(detail)[1];
    await page.waitForSelector(`#tick:text-is("tick ${Math.round(40 * seconds)}")`);
  });

  test('says when its connection stalls, and when the match is stopped early', async (context) => {
    const source = blockOf(3, true);
    let stalled = false;
    const page = await open(context, source, (blank) =>
      blank.routeWebSocket(/stream/, (socket) =>
        socket.connectToServer().onMessage((message) => stalled || socket.send(message)),
      ),
    );
    await page.waitForSelector('#connection.live');
    stalled = true;
    await page.waitForSelector('#connection.stalled');
    stalled = false;
    await page.waitForSelector('#connection.live');
    source.tell({ type: 'end', interrupted: true, podium: [] });
    await page.waitForSelector('#connection:text-is("stopped early")');
  });

  // One test, because each page costs the compiling of its shaders.
  test('catches up after a dropped socket or a new match, and draws 1,200 ships in as many calls as 10', async (context) => {
    const source = blockOf(10, true);
    const sockets = [];
    const page = await open(context, source, async (blank) => {
      await dropTimers(blank, 3000);
      await blank.routeWebSocket(/stream/, (one) => sockets.push([one, one.connectToServer()]));
    });
    await page.waitForSelector('#connection.live');
    source.tell(source.frames((source.newestTick = 11), 1, 1));
    await page.waitForSelector('#leaders b:text-is("11")');
    expect(await page.innerText('#name')).toBe(HOSTILE);
    expect(await page.isVisible('#podium')).toBe(false);

    // No message tells of any of this.
    source.newestTick = 20;
    source.convicts.push(7);
    await Promise.all(sockets[0].map((end) => end.close()));
    await page.waitForSelector('#leaders [data-peer="7"] .convicted');
    await page.waitForSelector('#leaders b:text-is("20")');
    expect([sockets.length, await page.innerText('#connection')]).toEqual([2, 'live']);
    const few = await page.evaluate(() => window.drawn);

    // Another match answers at the same address, and the page starts afresh on it.
    const armada = blockOf(1200);
    armada.marks = () => armada.convicts.map((peer) => ({ kind: 'conviction', tick: peer, peer }));
    const next = await serve(armada, { port: 0 });
    context.onTestFinished(() => next.close());
    await page.route(/api/, async (route) => {
      const url = route
        .request()
        .url()
        .replace(/^.*?(?=api\/)/, next.url);
      // The page may have left meanwhile.
      await route
        .fetch({ url })
        .then((response) => route.fulfill({ response }))
        .catch(() => {});
    });
    await Promise.all(sockets[1].map((end) => end.close()));
    await page.waitForSelector('#size:text-is("1,200 peers")', { state: 'attached' });
    await scrubTo(page, 4001);
    expect(await page.innerText('#leaders b')).toBe('4001');
    expect(armada.framesRead).toBeLessThan(armada.newestTick / 20);
    expect(few.mostInstances).toBe(10);
    expect(await page.evaluate(() => window.drawn)).toEqual({ ...few, mostInstances: 1200 });

    // No count of convictions on the scrubber is hidden under the next mark.
    const parts = await page.evaluate(() =>
      [...document.querySelectorAll('#convictions :is(svg, small)')].map((part) =>
        part.getBoundingClientRect().toJSON(),
      ),
    );
    const overlaps = parts.slice(1).map(({ left }, i) => parts[i].right - left);
    expect(overlaps.length).toBeGreaterThan(2);
    expect(Math.max(...overlaps)).toBeLessThan(2);
  });

  test('says so where there is no WebGL', async (context) => {
    const page = await open(context, blockOf(2), (page) =>
      page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null)),
    );
    await page.waitForSelector('#trouble:not(:empty)');
    expect(await page.innerText('#trouble')).toContain('needs WebGL 2');
  });
});
