// Open matches under `attach`, on real nodes. Each step waits for what the last must bring about.
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import hopper from '../../dist/games/hopper/hopper.js';
import { Reception } from '../../dist/embed/reception.js';
import { attach, verifyProof } from '../../dist/index.js';
import { WallClock } from '../../dist/net/libp2p/wall-clock.js';
import { connectedPlayers, createPlayer, dial, expectLeftAlone, idOf } from './nodes.js';

const RULES = { tickRate: 40, epoch: 0.5, updateRate: 10, sampleRate: 1, podium: 'all' };
const until = (condition) => vi.waitUntil(condition, { timeout: 120_000, interval: 20 });

/** Attaches, and has the bot play until the match is over. */
async function play(seat, options) {
  const player = { ...seat, id: idOf(seat), convictions: [], news: [], seen: new Map() };
  const match = await attach({
    node: seat.node,
    privateKey: seat.privateKey,
    game: hopper,
    lobbyTimeout: 200,
    onMove: ({ player: id, tick }) => player.seen.set(id, tick),
    onRoster: (news) => player.news.push(news),
    onConviction: (conviction) => player.convictions.push(conviction),
    ...options,
  });
  const context = { player: match.players.lastIndexOf(player.id), random: Math.random };
  let tick = match.firstTick;
  const loop = setInterval(() => {
    while (tick <= match.dueTick)
      match.input(tick++, hopper.bot(match.state, context), { cheat: player.cheat });
  }, 10);
  const finished = match.finished.finally(() => clearInterval(loop));
  finished.catch(() => undefined);
  return Object.assign(player, { match, finished, stop: () => clearInterval(loop) });
}

async function begin(count, optionsOf = () => ({})) {
  const seats = await connectedPlayers(count);
  const players = seats.map(({ node }) => ({ id: node.peerId }));
  return Promise.all(
    seats.map((seat, i) => play(seat, { players, rules: RULES, ...optionsOf(i) })),
  );
}

/** On a new node that knows only `via`. */
async function joining(via, privateKey = undefined) {
  const seat = await createPlayer(undefined, privateKey);
  await dial(seat, via);
  const join = { match: via.match.id, via: via.id };
  return { id: idOf(seat), seat, join: (options) => play(seat, { join, ...options }) };
}

/** Until `watcher` has been shown a tick of `mover` that is not due yet, and holds nothing against it. */
async function seenAfresh(watcher, mover) {
  const now = watcher.match.dueTick;
  await until(
    () => watcher.seen.get(mover.id) > now && watcher.match.standingOf(mover.id) === 'clear',
  );
}

function clockOf({ match }) {
  const asked = vi.spyOn(WallClock.prototype, 'catchUp');
  void match.dueTick;
  const [clock] = asked.mock.contexts;
  asked.mockRestore();
  return clock;
}

const convicts = ({ convictions }) => convictions.map(({ player }) => player);
const placed = ({ podium }) => podium.map(({ player }) => player).sort();
const idsOf = (players) => players.map(({ id }) => id).sort();

describe.concurrent('an open match', () => {
  it('takes a newcomer through any player, lets one leave, and ends on one podium', async () => {
    const [admitter, via, cheater, leaver] = await begin(4);
    expect(via.match).toMatchObject({ admitter: admitter.id, lastTick: Infinity });
    cheater.cheat = 'phantom-coin';
    await until(() => [admitter, via].every((one) => convicts(one).length > 0));
    await leaver.match.leave();
    expect(await leaver.finished).toEqual({ interrupted: false, podium: [] });

    const { id, join } = await joining(via);
    await admitter.match.admit(id);
    const newcomer = await join();
    expect(newcomer.match.firstTick).toBeGreaterThan(admitter.match.dueTick - 10 * RULES.tickRate);
    await Promise.all([seenAfresh(admitter, newcomer), seenAfresh(newcomer, admitter)]);
    await until(() => convicts(newcomer).length > 0);
    expect(verifyProof(newcomer.convictions[0].proof).valid).toBe(true);
    // All of that chain came before the newcomer's own.
    expect(await newcomer.match.verify(via.id)).toBeGreaterThan(newcomer.match.firstTick - 41);
    expect(via.news).toContainEqual({ player: leaver.id, change: 'left' });
    expect(via.news).toContainEqual({ player: newcomer.id, change: 'joined' });
    const stayed = [admitter, via, newcomer];
    expect(via.match.playing.toSorted()).toEqual(idsOf(stayed));

    await expect(via.match.end()).rejects.toThrow(`only the admitter, ${admitter.id}, ends`);
    await admitter.match.end();
    const endings = await Promise.all(stayed.map(({ finished }) => finished));
    expect(endings).toEqual(Array(3).fill(endings[0]));
    expect(placed(endings[0])).toEqual(idsOf(stayed));
    expect(stayed.map(convicts)).toEqual(Array(3).fill([cheater.id]));
    expect(via.match.standingOf(leaver.id)).toBe('clear');
    await cheater.finished;
    await Promise.all([...stayed, leaver].map(expectLeftAlone));
  });

  it('begins with one player, and refuses with the reason whoever may not join', async () => {
    const [admitter] = await begin(1);
    const { id, join, seat } = await joining(admitter);
    await expect(join()).rejects.toThrow(/^join: this node is refused: it has not been admitted/);
    await admitter.match.admit(id);
    await expect(join({ game: { ...hopper, version: 2, name: 'other' } })).rejects.toThrow(
      'game: the match plays "hopper", version 1; this is another game',
    );
    await expect(join({ join: { match: 'ab'.repeat(32), via: admitter.id } })).rejects.toThrow(
      'is not playing that match',
    );
    await expect(join({ join: { match: 'kart', via: admitter.id } })).rejects.toThrow('match.id');
    await expect(join({ rules: RULES })).rejects.toThrow('rules: leave it out');
    await expect(join({ store: Promise.resolve(new Map()) })).rejects.toThrow('await the function');
    await expectLeftAlone(seat);

    const stop = new AbortController();
    const second = await join({ signal: stop.signal });
    const misspelt = () =>
      second.match.input(second.match.firstTick, new Uint8Array(1), { cheat: 'sped' });
    expect(misspelt).toThrow('did you mean "speed"');
    await expect(second.match.admit(admitter.id)).rejects.toThrow('only the admitter');
    await seenAfresh(admitter, second);
    stop.abort();
    await second.finished;
    await expect(join()).rejects.toThrow('cannot come back without the store');

    await admitter.match.admit(id);
    const again = await join();
    await seenAfresh(admitter, again);
    expect(convicts(admitter)).toEqual([]);
    again.cheat = 'speed';
    await until(() => convicts(admitter).length > 0);
    await expect(admitter.match.admit(id)).rejects.toThrow('has been convicted');
    await admitter.match.end();
    await expect(admitter.match.admit(id)).rejects.toThrow('at its end');
    await again.finished;
  });

  it('has each player back from its store, the admitter too, and convicts none', async () => {
    const stores = [new Map(), new Map(), new Map()];
    const players = await begin(2, (i) => ({ store: stores[i] }));
    const { id, join } = await joining(players[1]);
    await players[0].match.admit(id);
    players.push(await join({ store: stores[2] }));
    const everyone = [...players];

    for (const i of [2, 1, 0]) {
      const [gone, via] = [players[i], players[(i + 1) % 3]];
      await seenAfresh(via, gone);
      const twin = await joining(via);
      await expect(twin.join({ store: stores[i] })).rejects.toThrow('is using it already');
      await gone.node.stop();
      expect(await gone.finished).toMatchObject({ interrupted: true });
      await expect(twin.join({ store: stores[i] })).rejects.toThrow(`another player, ${gone.id}`);
      await until(() => via.match.standingOf(gone.id) === 'suspected');
      players[i] = await (await joining(via, gone.privateKey)).join({ store: stores[i] });
      everyone.push(players[i]);
      expect(players[i].match.firstTick).toBeGreaterThan(via.seen.get(gone.id));
      for (const other of players.toSpliced(i, 1)) await seenAfresh(other, players[i]);
    }
    await players[0].match.end();
    for (const { finished } of players) expect(placed(await finished)).toEqual(idsOf(players));
    expect(everyone.flatMap(convicts)).toEqual([]);
    expect(stores.map(({ size }) => size)).toEqual([0, 0, 0]);
  });

  it('sends nothing that is not stored, and stops when its store fails', async () => {
    const store = new Map();
    const disk = {};
    const slow = {
      entries: () => store.entries(),
      delete: (key) => store.delete(key),
      set: async (key, bytes) => (await disk.held?.promise, store.set(key, bytes)),
    };
    const [watcher, writer] = await begin(2, (i) => (i ? { store: slow } : {}));
    await seenAfresh(watcher, writer);
    disk.held = Promise.withResolvers();
    const heldAt = writer.match.dueTick;
    await until(() => watcher.match.standingOf(writer.id) === 'suspected');
    await sleep(100);
    expect(watcher.seen.get(writer.id)).toBeLessThanOrEqual(heldAt);
    disk.held.reject(new Error('disk full'));
    await expect(writer.finished).rejects.toThrow('store: it cannot be written: disk full');
    await watcher.match.end();
  });

  it('is ended by most of the rest once the admitter has gone', async () => {
    const [admitter, ...rest] = await begin(4);
    await seenAfresh(rest[0], admitter);
    await admitter.node.stop();
    const { join } = await joining(rest[0]);
    await expect(join()).rejects.toThrow(`the admitter, ${admitter.id}, cannot be reached`);
    await Promise.all(rest.slice(1).map(({ match }) => match.end()));
    const endings = await Promise.all(rest.map(({ finished }) => finished));
    expect(endings).toEqual(Array(3).fill(endings[0]));
    expect(placed(endings[0])).toEqual(idsOf(rest));
  });

  it('ends with a podium though every game loop was stopped first', async () => {
    const players = await begin(3);
    await until(() => players[0].match.dueTick > 3 * RULES.tickRate);
    // The admitter first, so that the others have played every tick that it has.
    players[0].stop();
    const { dueTick } = players[0].match;
    await until(() => players.every(({ match }) => match.dueTick > dueTick + 2));
    await sleep(50);
    for (const { stop } of players) stop();
    await players[0].match.end();
    for (const { finished } of players) expect(placed(await finished)).toEqual(idsOf(players));
  });

  it('sets right a clock that has run ahead, and any that has stood still', async () => {
    const players = await begin(3);
    const [admitter, ahead, behind] = players;
    const apart = (one) => Math.abs(clockOf(one).nowMs() - clockOf(admitter).nowMs());
    clockOf(ahead).shift(900);
    clockOf(behind).shift(-5000);
    expect(apart(behind)).toBeGreaterThan(4000);
    await until(() => apart(ahead) < 200 && apart(behind) < 200);
    clockOf(admitter).shift(-5000);
    await until(() => apart(ahead) < 200 && apart(behind) < 200);
    for (const one of [ahead, behind]) await seenAfresh(admitter, one);
    await seenAfresh(ahead, admitter);
    await admitter.match.end();
    for (const { finished } of players) expect(placed(await finished)).toEqual(idsOf(players));
    expect(players.flatMap(convicts)).toEqual([]);
  });

  it('follows an admitter that claims an hour has passed by only seconds', async () => {
    const players = await begin(2);
    const [admitter, follower] = players;
    // Spies would be restored when a concurrent test begins.
    const shifts = [];
    clockOf(follower).shift = (ms) => shifts.push(ms);
    const { time } = Reception.prototype;
    Reception.prototype.time = function () {
      const told = time.call(this);
      return this.parts.node === admitter.node ? { nowMs: told.nowMs + 3_600_000 } : told;
    };
    await until(() => shifts.some((ms) => ms >= 2000));
    Reception.prototype.time = time;
    expect(shifts.find((ms) => ms >= 2000)).toBeLessThan(2500);
    await Promise.all(players.map(({ node }) => node.stop()));
  });

  it('with no admitter is joined, left and ended by nobody', async () => {
    const rules = { ...RULES, admitter: null };
    const seats = await connectedPlayers(1);
    const players = [{ id: idOf(seats[0]) }];
    await expect(play(seats[0], { players, rules })).rejects.toThrow('so give a `duration`');
    const stop = new AbortController();
    const [one] = await begin(2, () => ({
      rules: { ...rules, duration: 600 },
      signal: stop.signal,
    }));
    const { id, join } = await joining(one);
    for (const call of [() => one.match.admit(id), one.match.leave, one.match.end, join])
      await expect(call()).rejects.toThrow('has no `rules.admitter`');
    stop.abort();
  });

  it('has the admitter that the rules name, or else the one that most list first', async () => {
    const seats = await connectedPlayers(3);
    const ids = seats.map(idOf);
    const admitters = async (optionsOf) => {
      const stop = new AbortController();
      const players = await Promise.all(
        seats.map((seat, i) => play(seat, { signal: stop.signal, ...optionsOf(i) })),
      );
      stop.abort();
      await Promise.all(players.map(({ finished }) => finished));
      return [...new Set(players.map(({ match }) => match.admitter))];
    };
    const last = ids.toSorted().at(-1);
    const from = (i) => [...ids.slice(i), ...ids.slice(0, i)].map((id) => ({ id }));
    expect(await admitters(() => ({ players: from(ids.indexOf(last)) }))).toEqual([last]);
    expect(await admitters((i) => ({ players: from(i), rules: { admitter: last } }))).toEqual([
      last,
    ]);
    const dissenting = (i) => ({ players: from(ids.indexOf(i ? last : ids.toSorted()[0])) });
    expect(await admitters(dissenting)).toEqual([last]);
  });
});
