import { describe, expect, it } from 'vitest';
import { aroundOf, bodyOf, pushed } from '../../dist/games/race/physics/around.js';
import { touch } from '../../dist/games/race/physics/contact.js';
import { Lap } from '../../dist/games/race/physics/flight.js';
import { passagesAt } from '../../dist/games/race/physics/scene.js';
import { sameShip } from '../../dist/games/race/physics/ship.js';
import { stepped } from '../../dist/games/race/physics/step.js';
import { readShips } from '../../dist/games/race/samples.js';
import { decodeUpdate } from '../../dist/protocol/update.js';
import { run, stage } from '../support/matches.js';

const SKY = {
  bounds: [60, 60, 60],
  wells: [{ radius: 5, gravity: 2 }],
  asteroids: [{ count: 12, radius: [1, 3], belt: [12, 25], thickness: 20 }],
};

function crowd({ physics = {}, network = {}, ...rest } = {}) {
  return {
    peers: 6,
    duration: 6,
    ships: { radius: 4 },
    ...rest,
    physics: { ...SKY, collisions: true, ...physics },
    network: { update_rate: 10, signatures: 'modelled', ...network },
  };
}

/** With each ship's states, by tick, as the server made them final. */
async function served(scenario) {
  const played = await stage(crowd(scenario), undefined, 'authoritative');
  const { match, notes } = played;
  const flights = match.everyone.map((mover) => [match.game.spawn(mover)]);
  for (const { state, atMs } of notes.filter(({ what }) => what === 'simulated')) {
    const { mover, tick, state: saved } = decodeUpdate(match, state);
    const [ship] = readShips(saved);
    expect(tick).toBe(flights[mover].length);
    flights[mover].push({ ...ship, atMs });
  }
  return { ...played, flights };
}

const targets = ({ peers }) => peers.map((peer) => peer.targets_reached);
const lagsOf = (flight) => flight.slice(1).map(({ atMs }, i) => atMs - 25 * (i + 1));

it('flies each tick once and by the rules, and reports what it flew, through loss and crashes', async () => {
  const faults = [{ fault: 'crash', start: 1, duration: 1 }];
  const { match, flights, metrics, peers } = await served({
    network: { loss: 0.2, jitter: 0.1, duplicates: 0.1, faults },
    server: { crash: { start: 3, duration: 1 } },
    baselines: ['authoritative'],
  });
  const { sky } = match.game.surroundings;
  const hulls = match.everyone.map((mover) => match.game.surroundings.hullOf(mover));
  const laps = flights.map((_, mover) => new Lap(match.game.course(mover)));
  let [touching, contacts, bumps] = [new Set(), 0, 0];
  for (let tick = 1; tick <= 240; tick++) {
    const rocks = passagesAt(sky.legAt(tick), tick);
    const bodies = flights.map((flight, i) => bodyOf(flight[tick - 1], hulls[i]));
    const crowdOf = (own) =>
      [...rocks, ...bodies].filter((other) => other !== own && touch(own, other, 1)).length;
    const now = new Set();
    flights.forEach((flight, i) => {
      const others = bodies
        .map((body, j) => ({
          ...body,
          crowd: crowdOf(body),
          side: i < j ? -1 : 1,
          pull: 0,
          id: ~j,
        }))
        .toSpliced(i, 1);
      const [from, ship] = [flight[tick - 1], flight[tick]];
      const { push, touched } = aroundOf(from, hulls[i], [...rocks, ...others]);
      const due = stepped(pushed(from, push), ship.controls, match.game.limitsOf(i));
      expect(sameShip(ship, due), `ship ${i} at tick ${tick}`).toBe(true);
      laps[i].pass(from);
      for (const { id } of touched) now.add(`${i}/${id}`);
      bumps += touched.filter(({ id }) => id < 0).length;
    });
    contacts += [...now].filter((pair) => !touching.has(pair)).length;
    touching = now;
  }
  expect(bumps).toBeGreaterThan(10);
  expect(metrics).toMatchObject({ contacts, busiest_node_samples_per_s: 6 * 40 });
  expect(targets({ peers })).toEqual(laps.map(({ targetsReached }) => targetsReached));
  expect(Math.max(...targets({ peers }))).toBeGreaterThan(0);
});

it('flies the race that peers do where only the sky is solid, even across its own crash', async () => {
  const result = await run(
    crowd({
      physics: { collisions: false, asteroids: [{ ...SKY.asteroids[0], count: 60 }] },
      baselines: ['authoritative'],
      server: { crash: { start: 2, duration: 2 } },
    }),
  );
  const { authoritative } = result.baselines;
  expect(result.metrics.contacts).toBeGreaterThan(0);
  expect(authoritative.metrics.contacts).toBe(result.metrics.contacts);
  expect(targets(authoritative)).toEqual(targets(result));
});

it('gives one result on every backend', async () => {
  const results = [];
  for (const backend of ['js', 'simd', { detect: 'simd', resolve: 'js' }]) {
    const scenario = { duration: 3, physics: { backend }, network: { loss: 0.1 } };
    results.push((await run(crowd({ ...scenario, baselines: ['authoritative'] }))).baselines);
  }
  expect(results[0].authoritative.metrics.contacts).toBeGreaterThan(0);
  expect(results.slice(1)).toEqual([results[0], results[0]]);
});

it('corrects its clients, who would otherwise steer from where they are not', async () => {
  const result = await run(crowd({ duration: 15, baselines: ['authoritative'] }));
  expect(Math.min(...targets(result.baselines.authoritative))).toBeGreaterThan(1);
});

describe('a client that is down', async () => {
  const faults = [{ fault: 'crash', start: 1.05, duration: 4 }];
  const { flights, peers } = await served({ duration: 7, network: { faults } });
  const flight = flights[peers.findIndex(({ faults }) => faults.length > 0)];

  it('holds everyone up by half an epoch, and after three epochs not at all', () => {
    const lags = lagsOf(flights[0]);
    expect([40, 80, 180, 280].map((tick) => lags[tick - 1])).toEqual([40, 500, 40, 40]);
  });

  it('flies on with its last control, and steers again once it is back', () => {
    const controls = flight.map((ship) => ship.controls);
    expect(new Set(controls.slice(40, 200)).size).toBe(1);
    expect(new Set(controls.slice(220)).size).toBeGreaterThan(1);
  });
});

it('flies no tick early for fast clocks', async () => {
  const faults = [{ fault: 'clock-skew', count: 6, offset: 5, start: 0, duration: 60 }];
  const { flights } = await served({ duration: 2, network: { faults } });
  expect(Math.min(...lagsOf(flights[0]))).toBe(0);
});

it('is steered by controls that are all late', async () => {
  const { flights } = await served({ duration: 4, network: { latency: 0.7 } });
  expect(new Set(flights[0].slice(80).map(({ controls }) => controls)).size).toBeGreaterThan(1);
});

it('takes a lost packet again before it stops waiting', async () => {
  const faults = [{ fault: 'partition', start: 1.9, duration: 0.2 }];
  const whole = await served({ duration: 3, network: { update_rate: 0 } });
  const cut = await served({ duration: 3, network: { update_rate: 0, faults } });
  expect(lagsOf(cut.flights[0])[79]).toBe(290);
  expect(cut.digest).toBe(whole.digest);
});

describe('every baseline, among collisions,', () => {
  const ALL = ['central', 'trusted-referee', 'authoritative'];
  const cheaters = [{ cheat: 'fake-bounce', start: 2.5 }, { cheat: 'ghost' }];
  const compare = async (scenario) => {
    const { baselines } = await run(crowd({ duration: 4, cheaters, baselines: ALL, ...scenario }));
    return ALL.map((name) => baselines[name].metrics);
  };

  it('convicts or prevents the cheats of contact', async () => {
    const [central, referee, authority] = await compare({});
    for (const metrics of [central, referee])
      expect(metrics).toMatchObject({ cheaters: 2, detection_rate: 1, false_convictions: 0 });
    expect(authority).toMatchObject({ cheaters: 0, false_convictions: 0, timely_share: 1 });
  });

  it('can acquit, but not before there is a cheat', async () => {
    const server = { lie: 'acquit' };
    // Under an authoritative server a ghost can only cheat on a rock, so it needs many in its way.
    const physics = { asteroids: [{ ...SKY.asteroids[0], count: 60 }] };
    for (const metrics of await compare({ server, physics }))
      expect(metrics).toMatchObject({ cheaters: 2, detection_rate: 0, liars: 1 });
    for (const metrics of await compare({ server, cheaters: [{ cheat: 'teleport', start: 9 }] }))
      expect(metrics).toMatchObject({ cheaters: 0, liars: 0 });
  });

  it('can frame', async () => {
    for (const metrics of await compare({ server: { lie: 'frame' } }))
      expect(metrics).toMatchObject({ false_convictions: 4, liars: 1 });
  });
});
