// The race under `attach`, on real nodes.
import { join as joinPath } from 'node:path';
import { expect, it, vi } from 'vitest';
import hopper from '../../dist/games/hopper/hopper.js';
import { METRE } from '../../dist/games/race/physics/fixed.js';
import { DEFAULT_SHIP, DEFAULT_WORLD, shipLimits } from '../../dist/games/race/physics/limits.js';
import { steer } from '../../dist/games/race/physics/pilot.js';
import { shipAt, throttle } from '../../dist/games/race/physics/ship.js';
import { stepped } from '../../dist/games/race/physics/step.js';
import { stateOf } from '../../dist/games/sampled/state.js';
import { attach, fileStore } from '../../dist/index.js';
import { scratch } from '../support/files.js';
import { connectedPlayers, createPlayer, dial, idOf } from './nodes.js';

const RULES = { tickRate: 40, epoch: 0.5, sampleRate: 1, podium: 'all' };
const limits = shipLimits({ ...DEFAULT_WORLD, tickRate: RULES.tickRate }, DEFAULT_SHIP);
const until = (condition) => vi.waitUntil(condition, { timeout: 200_000, interval: 20 });
const fixed = (metres) => metres.map((value) => value * METRE);

/** The pilot flies a copy of the ship. `flown` holds that and the state, by tick, across a return. */
async function fly(seat, options, flown = new Map()) {
  const player = { id: idOf(seat), flown, convicted: [], seen: new Map() };
  const match = (player.match = await attach({
    ...seat,
    game: 'race',
    lobbyTimeout: 200,
    onMove: (move) => player.seen.set(move.player, move),
    onConviction: (conviction) => player.convicted.push(conviction.player),
    ...options,
  }));
  let tick = match.firstTick;
  if (flown.size > 0) expect(match.state).toEqual(flown.get(tick - 1).state);
  else flown.set(tick - 1, { ship: shipAt(fixed(match.state.position)), state: match.state });
  const loop = setInterval(() => {
    for (; tick <= match.dueTick; tick++) {
      const { ship } = flown.get(tick - 1);
      const controls = steer(ship, fixed(match.state.target), limits);
      const input = Uint8Array.from({ length: 5 }, (_, thruster) => throttle(controls, thruster));
      flown.set(tick, { ship: stepped(ship, controls, limits), state: match.input(tick, input) });
    }
  }, 20);
  void match.finished.finally(() => clearInterval(loop));
  return player;
}

it('is flown by its controls, joined late, come back to with its score, and won', async () => {
  const seats = await connectedPlayers(2);
  const terms = { players: seats.map((seat) => ({ id: idOf(seat) })), rules: RULES };
  const [folder, stop] = [joinPath(scratch, 'racer'), new AbortController()];
  let store = await fileStore(folder);
  const [host, first] = await Promise.all([
    fly(seats[0], terms),
    fly(seats[1], { ...terms, store, signal: stop.signal }),
  ]);
  expect(host.match.backend.name).toBe('js');
  const next = Math.max(...host.flown.keys()) + 1;
  for (const input of [Uint8Array.of(33, 0, 0, 0, 0), new Uint8Array(4), [0, 0, 0, 0, 0]])
    expect(() => host.match.input(next, input)).toThrow('five throttles, each from 0 to 32');
  expect(() => host.match.input(next, new Uint8Array(5), { cheat: 'nitro' })).toThrow('teleport');

  const [seat, join] = [await createPlayer(), { match: host.match.id, via: host.id }];
  await until(() => host.seen.size > 0);
  await dial(seat, seats[0]);
  await host.match.admit(idOf(seat));
  await expect(attach({ ...seat, game: hopper, join })).rejects.toThrow('the match plays "race"');
  const newcomer = await fly(seat, { join });
  expect(newcomer.match.firstTick).toBeGreaterThan(1);

  await until(() => first.flown.get(host.seen.get(first.id)?.tick)?.state.score > 0);
  stop.abort();
  await first.match.finished;
  await store.close();
  store = await fileStore(folder);
  const back = await fly(seats[1], { join, store }, first.flown);
  expect(back.match.state.score).toBeGreaterThan(0);
  const [all, now] = [[host, back, newcomer], host.match.dueTick];
  await until(() => [back, newcomer].every(({ id }) => host.seen.get(id)?.tick > now));
  for (const { id, flown } of [back, newcomer]) {
    const { tick, position, state } = host.seen.get(id);
    expect(state).toEqual(stateOf(flown.get(tick).ship, RULES.tickRate));
    expect(flown.get(tick).state).toMatchObject({ ...state, position });
  }

  await host.match.end();
  await Promise.all(all.map(({ match }) => match.finished));
  const scores = all.map(({ id, match }) => ({ player: id, score: match.state.score }));
  for (const { match, convicted } of all) {
    const { podium } = await match.finished;
    expect(new Set(podium)).toEqual(new Set(scores));
    expect(convicted).toEqual([]);
  }
  await store.close();
});

it('never teleports a ship back to where it has been, which would undo the cheat', async () => {
  const [seat] = await connectedPlayers(1);
  const stop = new AbortController();
  const players = [{ id: idOf(seat) }];
  const match = await attach({ ...seat, game: 'race', players, signal: stop.signal });
  const jump = (_, i) => match.input(i + 1, new Uint8Array(5), { cheat: 'teleport' }).position[0];
  expect(new Set(Array.from({ length: 200 }, jump)).size).toBe(200);
  stop.abort();
  await match.finished;
});

it("refuses a module's options, and a module's match", async () => {
  const [founder, other] = await connectedPlayers(2);
  const players = [{ id: idOf(founder) }];
  await expect(
    attach({ ...founder, game: 'race', players, rules: { options: {} } }),
  ).rejects.toThrow(/^rules: .*options/);
  await expect(attach({ ...founder, game: 'racing', players })).rejects.toThrow("'race'");
  const stop = new AbortController();
  const match = await attach({ ...founder, game: hopper, players, signal: stop.signal });
  const join = { match: match.id, via: idOf(founder) };
  await expect(attach({ ...other, game: 'race', join })).rejects.toThrow('plays "hopper"');
  stop.abort();
  await match.finished;
});
