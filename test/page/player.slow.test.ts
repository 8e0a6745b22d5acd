// A page on scrutineer/peer, among peers in Node.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { attach, indexedDbStore } from '../../dist/index.js';
import { createPlayer, idOf } from '../library/nodes.js';
import { tabsOf } from './tabs.js';

const newTab = tabsOf('player');
const RULES = { epoch: 0.5, updateRate: 10, sampleRate: 1 };
const PATIENCE = { timeout: 200_000, interval: 100 };
const until = (tab, holds) =>
  vi.waitUntil(async () => {
    const status = await tab.call('status');
    return holds(status) && status;
  }, PATIENCE);

/** Node 20 cannot dial these. */
const isForPages = (address) => address.toString().includes('/ws/');

/** Nodes that a page can dial, and a function that connects a tab to them. */
async function hosts(count) {
  const seats = [];
  for (let i = 0; i < count; i++) {
    seats.push(await createPlayer(undefined, undefined, { forPages: true }));
    for (const other of seats.slice(0, i))
      await seats[i].node.dial(other.node.getMultiaddrs().filter((one) => !isForPages(one)));
  }
  const addresses = seats.flatMap(({ node }) =>
    node.getMultiaddrs().filter(isForPages).map(String),
  );
  return { seats, connect: (tab) => tab.call('connect', addresses) };
}

async function play(seat, options, hand) {
  const player = { id: idOf(seat), convicted: [], seenTicks: new Map() };
  const match = (player.match = await attach({
    ...seat,
    lobbyTimeout: 200,
    onConviction: (conviction) => player.convicted.push(conviction.player),
    onMove: (move) => player.seenTicks.set(move.player, move.tick),
    ...options,
  }));
  let tick = match.firstTick;
  const loop = setInterval(() => {
    while (tick <= match.dueTick) hand(player, tick++);
  }, 20);
  void match.finished.finally(() => clearInterval(loop));
  return player;
}

/** Until the tab's GPU has passed its self-test, and has then judged some audits. */
async function judgesOnGpu(tab) {
  const tested = await until(tab, ({ backend }) => backend.reason !== 'the GPU is being tested');
  expect(tested.backend).toEqual({ name: 'gpu', device: expect.stringMatching(/swiftshader/i) });
  await until(tab, ({ submits }) => submits > tested.submits + 2);
}

describe('a page', () => {
  it('judges the race on its GPU, and on the CPU once that is lost; and is back after a reload', async (context) => {
    const [tab, { seats, connect }] = [await newTab(context), await hosts(2)];
    const id = await connect(tab);
    await tab.call('openStore', 'race');
    const players = [...seats.map(idOf), id].map((id) => ({ id }));
    // A chain that does not come within some epochs of the end is passed over, so they are long.
    const terms = { game: 'race', players, rules: { ...RULES, epoch: 2 } };
    const fly = ({ match, cheat }, tick) =>
      match.input(tick, Uint8Array.of(11, 0, 0, 0, 0), { cheat });
    const [host, cheater] = await Promise.all([
      ...seats.map((seat) => play(seat, terms, fly)),
      tab.call('play', terms),
    ]);
    await judgesOnGpu(tab);
    cheater.cheat = 'teleport';
    const caught = await until(tab, ({ convicted }) => convicted.length > 0);
    expect(caught).toMatchObject({ convicted: [[cheater.id, true]], backend: { name: 'gpu' } });

    await tab.call('loseDevice');
    const { backend } = await until(tab, ({ backend }) => backend.name === 'js');
    expect(backend.reason).toMatch(/^the GPU failed .*continuing on js/);

    const signed = host.seenTicks.get(id);
    await tab.page.addInitScript(() => delete Navigator.prototype.gpu);
    await tab.page.reload();
    await tab.call('openStore', 'race');
    await connect(tab);
    const join = { match: host.match.id, via: host.id };
    expect(await tab.call('play', { game: 'race', join })).toBeGreaterThan(signed);
    const now = host.match.dueTick;
    await vi.waitUntil(() => host.seenTicks.get(id) > now, PATIENCE);
    expect((await tab.call('status')).backend).toMatchObject({
      name: 'js',
      reason: 'this page has no WebGPU',
    });

    await host.match.end();
    const ending = await host.match.finished;
    expect(await tab.call('finished')).toEqual(ending);
    expect(ending.podium.map(({ player }) => player).sort()).toEqual([host.id, id].sort());
    expect(host.convicted).toEqual([cheater.id]);
  });

  it("judges sampled movement on its GPU, and refuses a kernel's path", async (context) => {
    const [tab, { seats, connect }] = [await newTab(context), await hosts(1)];
    const ids = [idOf(seats[0]), await connect(tab)];
    const players = ids.map((id) => ({ id, start: { position: [0, 0, 0] } }));
    const terms = { players, rules: { ...RULES, maxAccel: 30 } };
    await expect(tab.call('play', { players, rules: { kernels: ['./low.js'] } })).rejects.toThrow(
      'rules: kernels.0.module: a page cannot read the file "./low.js"; import the module',
    );

    const stand = ({ match, x = 0 }, tick) => match.move(tick, { position: [x, 0, 0] });
    const [jumper] = await Promise.all([play(seats[0], terms, stand), tab.call('play', terms)]);
    await judgesOnGpu(tab);
    // Its only referee is the page.
    jumper.x = 20;
    const caught = await until(tab, ({ convicted }) => convicted.length > 0);
    expect(caught).toMatchObject({ convicted: [[jumper.id, true]], backend: { name: 'gpu' } });
  });

  it('opens no GPU for a module', async (context) => {
    const tab = await newTab(context);
    const id = await tab.call('connect', []);
    await tab.call('play', {
      game: 'hopper',
      players: [{ id }],
      rules: { epoch: 0.1, duration: 0.2 },
    });
    expect(await tab.call('finished')).toEqual({
      interrupted: false,
      podium: [{ player: id, score: 0 }],
    });
    const { adapters, backend } = await tab.call('status');
    expect([adapters, backend]).toEqual([0, { name: 'js', device: 'one CPU thread' }]);
  });

  it('is told to await `ready`, and not that a proof is invalid', async (context) => {
    const folder = 'test/released/257012e/plain/proofs';
    const proof = readFileSync(`${folder}/${readdirSync(folder)[0]}`, 'utf8');
    const tab = await newTab(context, { before: `globalThis.earlyProof = ${proof}` });
    expect((await tab.call('status')).tooEarly).toMatch(/^InputError: .*import `ready`, and await/);
  });
});

describe('indexedDbStore', () => {
  const kept = [['match/a', Uint8Array.of(3)]];

  it("outlasts a reload, and is one tab's until it is closed or the tab is", async (context) => {
    const [first, second] = [await newTab(context), await newTab(context)];
    await first.call('openStore', 'mine');
    await first.call('onStore', 'set', 'match/a', Uint8Array.of(1, 2));
    await first.call('onStore', 'set', 'match/b', Uint8Array.of(2));
    await first.call('onStore', 'set', ...kept[0]);
    await first.call('onStore', 'delete', 'match/b');
    await first.page.reload();
    await first.call('openStore', 'mine');
    expect(await first.call('onStore', 'entries')).toEqual(kept);

    await expect(second.call('openStore', 'mine')).rejects.toThrow(
      'InputError: indexedDbStore: "mine" is open already, in this tab or another',
    );
    await second.call('openStore', 'other');
    expect(await second.call('onStore', 'entries')).toEqual([]);

    await first.call('onStore', 'close');
    await expect(first.call('onStore', 'set', ...kept[0])).rejects.toThrow('"mine" is closed');
    await second.call('openStore', 'mine');
    await second.page.close();
    await first.call('openStore', 'mine');
    expect(await first.call('onStore', 'entries')).toEqual(kept);
  });

  it('opens in a page that stalls for longer than it waits for a lock', async (context) => {
    const tab = await newTab(context);
    await tab.call('openStoreAndStall', 'stalled', 3500);
    expect(await tab.call('onStore', 'entries')).toEqual([]);
  });

  it('says where it cannot work', async (context) => {
    await expect(indexedDbStore('mine')).rejects.toThrow('in Node, use fileStore');
    const tab = await newTab(context, { before: () => delete Navigator.prototype.locks });
    await expect(tab.call('openStore', 'mine')).rejects.toThrow(
      'only over HTTPS or from localhost',
    );
    await expect(tab.call('openStore', '')).rejects.toThrow('this takes a name');
  });
});
