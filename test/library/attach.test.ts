import { attach, loadKernel, verifyProof } from '../../dist/index.js';
import hopper from '../../dist/games/hopper/hopper.js';
import padded from '../games/module/padded-hopper.mjs';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { connectedPlayers, createPlayer, expectLeftAlone, idOf, ours } from './nodes.js';

const RATE = 20;
const RULES = { duration: 1, tickRate: RATE, epoch: 0.25, sampleRate: 1, maxAccel: 10 };

/** The options of `count` connected players. */
async function table(count, rules = {}) {
  const all = await connectedPlayers(count);
  const players = all.map(({ node }) => ({ id: node.peerId, start: { position: [500, -7, 0] } }));
  return all.map((own, i) => ({
    ...own,
    players: [...players.slice(i), ...players.slice(0, i)],
    rules: { ...RULES, ...rules },
    lobbyTimeout: 200,
  }));
}

/** From rest at a steady acceleration, and turning right round on every tick. */
const accelerating = (accel) => (tick) => ({
  position: [500 + (accel * (tick / RATE) ** 2) / 2, -7, 0],
  orientation: tick % 2 ? [0, 0, 0, -1] : [0, 0, 0, 1],
});

/** To and fro for ever, with `accel` at each turn. */
const swinging = (accel) => (tick) => ({
  position: [500 + accel * (1 - Math.cos(tick / RATE)), -7, 0],
});

/** Plays to the end. `mayMove(tick, dueTick)` holds the game loop up. */
async function play(options, stateAt = accelerating(10), mayMove = () => true) {
  const heard = { moves: [], suspected: [], convictions: [] };
  const match = await attach({
    onMove: (move) => heard.moves.push(move),
    onSuspicion: ({ player }) => heard.suspected.push(player),
    onConviction: (conviction) => heard.convictions.push(conviction),
    ...options,
  });
  let tick = 0;
  const loop = setInterval(() => {
    while (tick < match.dueTick && mayMove(tick + 1, match.dueTick))
      match.move(++tick, stateAt(tick));
  }, 10);
  return { ...heard, match, ...(await match.finished.finally(() => clearInterval(loop))) };
}

describe.concurrent('a peer on your own node', () => {
  it('convicts only the player past the limit, and the nodes can then play again', async () => {
    const seats = await table(3);
    const games = await Promise.all(
      seats.map((options, i) => play(options, accelerating(i === 2 ? 12 : 10))),
    );
    for (const { convictions, match, interrupted } of games) {
      expect(interrupted).toBe(false);
      expect(convictions.map(({ player }) => player)).toEqual([idOf(seats[2])]);
      expect(verifyProof(convictions[0].proof)).toMatchObject({ file: { match: match.id } });
      expect(match.standingOf(seats[2].node.peerId)).toBe('convicted');
    }
    const moves = games[0].moves.filter(({ player }) => player === idOf(seats[1]));
    expect(moves.map(({ tick }) => tick)).toEqual(Array.from({ length: 20 }, (_, i) => i + 1));
    expect(moves[19].state).toEqual({
      position: [505, -7, 0],
      velocity: [expect.closeTo(9.75, 2), 0, 0],
      orientation: [0, 0, 0, 1],
    });
    await Promise.all(seats.map(expectLeftAlone));

    const again = await Promise.all(seats.map((options) => play(options)));
    expect(again.flatMap(({ convictions }) => convictions)).toEqual([]);
  });

  it('takes a kernel as an object, and tells one whose constant differs', async () => {
    const limit = (most) => ({
      name: 'step',
      version: 1,
      fields: ['px'],
      judge: ({ planes: { px } }, i) => ({ bad: px[i] - px[i - 1] > most, evidence: px[i] }),
    });
    const seats = await table(2, { kernels: [limit(20_000)] });
    const [game] = await Promise.all(
      seats.map((options, i) => play(options, accelerating(i ? 10 : 1))),
    );
    expect(game.convictions.map(({ player }) => player)).toEqual([idOf(seats[1])]);
    const verify = async (most) =>
      verifyProof(game.convictions[0].proof, { kernels: [await loadKernel(limit(most))] });
    expect((await verify(20_000)).valid).toBe(true);
    await expect(verify(2 ** 24)).rejects.toThrow('give the very module');
  });

  it('only suspects a game loop that is late, or stops for good', async () => {
    const seats = await table(3, { updateRate: 10, duration: 2 });
    const [prompt, late, stopped] = await Promise.all([
      play(seats[0]),
      play(seats[1], undefined, (tick, dueTick) => tick < 4 || dueTick > 20),
      play(seats[2], undefined, (tick) => tick < 8),
    ]);
    expect([prompt, late, stopped].flatMap(({ convictions }) => convictions)).toEqual([]);
    expect([prompt, late, stopped].map((game) => game.interrupted)).toEqual([false, false, true]);
    expect(prompt.match.standingOf(idOf(seats[2]))).toBe('suspected');
    expect(prompt.suspected).toContain(idOf(seats[2]));
    const lastTick = (seat) => prompt.moves.findLast(({ player }) => player === idOf(seat)).tick;
    expect([lastTick(seats[1]), lastTick(seats[2]) <= 7]).toEqual([40, true]);
    await Promise.all(seats.map(expectLeftAlone));
  });

  it('shows an update of a segment that is never signed', async () => {
    const stop = new AbortController();
    const seats = await table(2, { duration: 3600, updateRate: 10 });
    const seen = Promise.withResolvers();
    const matches = await Promise.all([
      attach({ ...seats[0], signal: stop.signal }),
      attach({ ...seats[1], signal: stop.signal, onMove: seen.resolve }),
    ]);
    // The first epoch has five ticks, and its first update is of the second.
    for (const tick of [1, 2]) matches[0].move(tick, accelerating(10)(tick));
    expect(await seen.promise).toMatchObject({
      player: idOf(seats[0]),
      tick: 2,
      state: { position: [expect.closeTo(500.05, 3), -7, 0] },
    });
    stop.abort();
    await Promise.all(matches.map(({ finished }) => finished));
  });

  it('leaves on a signal, when its node stops, and when a callback throws', async () => {
    const seats = await table(3, { duration: 3600 });
    const stop = new AbortController();
    const onMove = () => {
      throw new Error('mine');
    };
    const [failing, ...others] = await Promise.all([
      attach({ ...seats[0], onMove }),
      attach({ ...seats[1], signal: stop.signal }),
      attach(seats[2]),
    ]);
    for (let tick = 1; tick <= 5; tick++) others[0].move(tick, accelerating(0)(tick));
    await expect(failing.finished).rejects.toThrow('mine');
    stop.abort();
    await seats[2].node.stop();
    for (const { finished } of others) expect(await finished).toEqual({ interrupted: true });
    await Promise.all(seats.slice(0, 2).map(expectLeftAlone));
  });

  it('refuses a skipped tick and a state that is none, and goes on', async () => {
    const stop = new AbortController();
    const seats = await table(2, { duration: 3600 });
    const matches = await Promise.all(
      seats.map((seat) => attach({ ...seat, signal: stop.signal })),
    );
    const [{ move }] = matches;
    expect(() => move(2, { position: [0, 0, 0] })).toThrow(/the next tick is 1/);
    expect(() => move(1, { position: [0, 0] })).toThrow(/position.*this takes \[x, y, z\]/);
    expect(() => move(1, { position: [16_000, 0, 0] })).toThrow(/to 15999 m/);
    const position = [500, -7, 0];
    expect(() => move(1, { position, orientaton: [0, 0, 0, 1] })).toThrow(
      'move, at tick 1: unknown key "orientaton"; did you mean "orientation"?',
    );
    move(1, { position, velocity: [0, 0, 0], orientation: [0, 0, 0, 1] });
    stop.abort();
    await Promise.all(matches.map(({ finished }) => finished));
  });

  it('says in the lobby who has other rules, or never came', async () => {
    const [a, b] = await table(2);
    await Promise.all([
      expect(attach(a)).rejects.toThrow(`lobby: ${idOf(b)}: it has other rules`),
      expect(attach({ ...b, rules: { ...RULES, updateRate: 5 } })).rejects.toThrow(idOf(a)),
    ]);
    await expect(attach({ ...a, lobbyTimeout: 0.1 })).rejects.toThrow(`cannot reach ${idOf(b)}`);

    const stop = new AbortController();
    const waiting = expect(attach({ ...a, signal: stop.signal })).rejects.toThrow('enough');
    while (ours(a.node.getProtocols()).length === 0) await sleep(10);
    await expect(attach(a)).rejects.toThrow(/in another lobby/);
    stop.abort(new Error('enough'));
    await waiting;
    await Promise.all([a, b].map(expectLeftAlone));
  });

  it('lets a player whose time ran out come again, while another still waits', async () => {
    const stop = new AbortController();
    const [a, b, c] = (await table(3)).map((seat) => ({ ...seat, signal: stop.signal }));
    const waiting = attach(a);
    await expect(attach({ ...b, lobbyTimeout: 1 })).rejects.toThrow(idOf(c));
    const matches = await Promise.all([waiting, attach(b), attach(c)]);
    expect(new Set(matches.map(({ id }) => id)).size).toBe(1);
    stop.abort();
    await Promise.all(matches.map(({ finished }) => finished));
  });

  it('names what is wrong with its options', async () => {
    const [a, b] = await table(2);
    const stranger = await createPlayer({});
    const rules = (more) => ({ rules: { ...RULES, ...more } });
    for (const [change, message] of [
      [stranger, /^node: it has no GossipSub/],
      [{ privateKey: b.privateKey }, /^privateKey: give the key that the node was made with/],
      [{ players: [a.players[0]] }, /^players: this takes a list of 2 to 128/],
      [{ players: [a.players[0], a.players[0]] }, /^players.1: id: .* listed twice/],
      [{ players: [a.players[0], { ...a.players[1], id: 'bob' }] }, /"bob" is not the peer id/],
      [{ players: [a.players[1], { ...a.players[1], id: idOf(stranger) }] }, /list this node too/],
      [{ onConvicton() {} }, /^attach: unknown key "onConvicton"; did you mean "onConviction"/],
      [{ onMove: 'draw' }, /^attach: onMove: this takes a function/],
      [
        {
          players: [
            a.players[0],
            { id: idOf(b), start: { position: [0, 0, 0], velocty: [1, 0, 0] } },
          ],
        },
        /^players.1: start: unknown key "velocty"; did you mean "velocity"/,
      ],
      [rules({ tickrate: 20 }), /did you mean "tickRate"/],
      [rules({ tickRate: 5 }), /^rules: tickRate: 5 is out of range/],
      [rules({ epoch: 0.33 }), /^rules: epoch: an epoch is a whole number of ticks/],
      [rules({ maxAccel: undefined }), /^rules: maxAccel: the kernel "thrust" needs/],
      [rules({ maxAccel: 900 }), /^rules: maxAccel: .* the most is 400/],
      [rules({ kernels: ['replay'] }), /"replay" reads the controls/],
    ])
      await expect(attach({ ...a, ...change })).rejects.toThrow(message);
  });
});

it('judges the segments that piled up while it was frozen, before it leaves', async () => {
  const seats = await table(3);
  const convictions = seats.map(() => []);
  const matches = await Promise.all(
    seats.map((seat, i) =>
      attach({ ...seat, onConviction: ({ player }) => convictions[i].push(player) }),
    ),
  );
  matches.forEach(({ move }, i) => {
    for (let tick = 1; tick <= 20; tick++) move(tick, accelerating(i === 2 ? 12 : 10)(tick));
  });
  // Until well past the last envelope.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2500);
  for (const { finished } of matches) expect(await finished).toEqual({ interrupted: false });
  expect(convictions).toEqual(seats.map(() => [idOf(seats[2])]));
});

it('plays with 16 players on one address, and then lets GossipSub distrust it again', async () => {
  const seats = await table(16, { epoch: 1, duration: 3600 });
  const { pubsub } = seats[0].node.services;
  const score = () => pubsub.getScore(idOf(seats[1]));
  await vi.waitUntil(() => score() < -80, 60_000);
  // A seat that is an epoch behind calls no audit, so the match goes on until all have convicted.
  const stop = new AbortController();
  setMaxListeners(Infinity, stop.signal);
  const convictions = seats.map(() => []);
  await Promise.all(
    seats.map((options, i) => {
      const onConviction = ({ player }) => {
        convictions[i].push(player);
        if (convictions.every(({ length }) => length > 0)) stop.abort();
      };
      return play({ ...options, onConviction, signal: stop.signal }, swinging(i === 15 ? 12 : 10));
    }),
  );
  expect(convictions).toEqual(seats.map(() => [idOf(seats[15])]));
  await vi.waitUntil(() => score() < -80, 60_000);
});

describe.concurrent('a game from a module', () => {
  /** The options of players who each have their own copy of `game`. */
  async function gameTable(count, game, rules = {}) {
    return (await table(count)).map(({ players, ...options }) => ({
      ...options,
      players: players.map(({ id }) => ({ id })),
      game: { ...game },
      rules: { duration: 2, tickRate: 60, epoch: 0.25, sampleRate: 1, ...rules },
    }));
  }

  /** Its bot plays to the end. `onTick(match, tick)` is called after each. */
  async function playGame(options, onTick = undefined) {
    const heard = { moves: [], convictions: [], states: [] };
    const match = await attach({
      onMove: (move) => heard.moves.push(move),
      onConviction: (conviction) => heard.convictions.push(conviction),
      ...options,
    });
    const context = { player: match.players.indexOf(idOf(options)), random: Math.random };
    let tick = match.firstTick;
    const loop = setInterval(() => {
      for (; tick <= match.dueTick; tick++) {
        heard.states[tick] = { ...match.input(tick, hopper.bot(match.state, context)) };
        onTick?.(match, tick);
      }
    }, 10);
    return { ...heard, match, ...(await match.finished.finally(() => clearInterval(loop))) };
  }

  /** Its own player is 0.1% too fast, from when the lobby is over. */
  function playSpeeding(options) {
    let self;
    const { step, cheats } = options.game;
    options.game.step = (state, input, context) =>
      (context.player === self && context.tick > 30 ? cheats.speed : step)(state, input, context);
    return playGame(options, ({ players }) => (self = players.indexOf(idOf(options))));
  }

  it.each([
    ['small', hopper],
    ['large', padded],
  ])('with %s states convicts a cheater, and places the rest', async (size, game) => {
    const seats = await gameTable(4, game);
    const [cheater, ...honest] = seats;
    const [, ...games] = await Promise.all([
      playSpeeding(cheater),
      ...honest.map((one) => playGame(one)),
    ]);
    for (const { convictions, podium, match } of games) {
      expect(convictions.map(({ player }) => player)).toEqual([idOf(cheater)]);
      expect(verifyProof(convictions[0].proof, { game }).valid).toBe(true);
      expect(podium.map(({ player }) => player).sort()).toEqual(honest.map(idOf).sort());
      expect(await match.verify(idOf(honest[1]))).toBe(120);
      expect(await match.verify(idOf(cheater))).toBeLessThan(120);
    }
    const moves = games[0].moves.filter(({ player }) => player === idOf(honest[1]));
    const end = games[1].states[120];
    expect(moves.at(-1).position).toEqual(hopper.position(end).map((x) => expect.closeTo(x, 4)));
    if (size === 'large') expect(moves.at(-1)).toMatchObject({ tick: 120, state: undefined });
    else expect(moves.map(({ state }) => state)).toEqual(games[1].states.slice(1));
    await Promise.all(seats.map(expectLeftAlone));
  });

  it('`verify` convicts what no audit saw', async () => {
    const seats = await gameTable(2, hopper, { sampleRate: 0, podium: 0, epoch: 1, duration: 4 });
    const verified = [];
    const [, honest] = await Promise.all([
      playSpeeding(seats[0]),
      playGame(seats[1], (match, tick) => tick % 30 || verified.push(match.verify(idOf(seats[0])))),
    ]);
    expect(new Set(await Promise.all(verified))).toEqual(new Set([0]));
    expect(honest.convictions.map(({ player }) => player)).toEqual([idOf(seats[0])]);
  });

  it.each([
    [{ version: 2 }, {}, 'another game, or version of it'],
    [{}, { unused: 1 }, 'other options for the game'],
    [{ step: padded.cheats.speed }, {}, 'another build of the game'],
  ])('has no match with a player that has %o', async (parts, options, error) => {
    const seats = await gameTable(2, padded);
    Object.assign(seats[1].game, parts);
    seats[1].rules.options = options;
    for (const { reason } of await Promise.allSettled(seats.map((one) => playGame(one))))
      expect(reason).toMatchObject({ name: 'InputError', message: expect.stringContaining(error) });
  });

  it('stops a player whose state is changed outside `step`, and nobody is convicted', async () => {
    const seats = await gameTable(3, hopper, { updateRate: 20 });
    const [own, ...others] = await Promise.allSettled([
      playGame(seats[0], ({ state }, tick) => tick === 40 && state.coins++),
      ...seats.slice(1).map((one) => playGame(one)),
    ]);
    expect(own.reason.message).toMatch(/^game: .* differs at tick 41, in byte 15/);
    expect(others.map(({ value }) => value.convictions)).toEqual([[], []]);
  });
});
