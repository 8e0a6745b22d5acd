import { expect, it } from 'vitest';
import { RaceMover } from '../../games/race/mover.js';
import { positionOf } from '../../games/race/physics/ship.js';
import { writtenRoutes } from '../../sim/tracks/written.js';
import { flyEpoch } from '../games/segments/rig.js';
import { outsideData, scratchFile } from '../support/files.js';
import { convicted, run, withRole } from '../support/matches.js';
import { table } from '../support/table.js';

function racingDrones(context) {
  const names = ['outdoor_forward_5', 'indoor_forward_5', 'indoor_forward_6', 'outdoor_45_1'];
  return {
    peers: 16,
    duration: 30,
    tracks: {
      files: names.map((name) => outsideData(context, 'flights', `${name}.txt`)),
      max_accel: 30,
    },
    network: { latency: outsideData(context, 'aws-latencies.csv') },
  };
}

it('racing drones, over measured latencies, are all clear', async (context) => {
  const { peers, metrics } = await run(racingDrones(context));
  expect(new Set(peers.map(({ standing }) => standing))).toEqual(new Set(['clear']));
  expect(metrics).toMatchObject({ cheaters: 0, audited_share: 1 });
});

it.for([1, 0.5])(
  'at sample rate %d, a 30 cm teleport convicts exactly the teleporters',
  async (rate, context) => {
    const cheaters = [{ count: 4, cheat: 'teleport', distance: '30 cm' }];
    const result = await run({
      ...racingDrones(context),
      cheaters,
      referees: { sample_rate: rate },
    });
    expect(result.metrics).toMatchObject({ cheaters: 4, detection_rate: 1 });
    expect(convicted(result)).toEqual(withRole(result, 'cheater'));
  },
);

it.for([
  'outdoor_forward_5.txt',
  'indoor_forward_6.txt',
  'V1_02_medium.csv',
  'fr2_desk_groundtruth.txt',
  'georeferenced.tum',
  'circle_fast.txt',
])('segments give back every position of %s, and join up', async (name, context) => {
  const file = outsideData(context, 'flights', name);
  const { match, participants } = await table({
    peers: 2,
    duration: 90,
    tracks: { files: [file] },
  });
  const { scenario, remarks } = participants;
  const [route] = await writtenRoutes(file, scenario, match.rules.ticks, remarks);
  const [flight, flown] = [route().fly(() => {}), []];
  const advance = (from, tick) => (flown[tick - 1] = flight.advance(from, tick));
  const mover = new RaceMover(match, 0, { advance });
  const movements = Array.from(
    { length: match.finalEpochOf(0) + 1 },
    (_, epoch) => flyEpoch(match, mover, epoch).movement,
  );
  expect(flown.length).toBeGreaterThan(600);
  expect(movements.flatMap((one) => one.flown.map(positionOf))).toEqual(flown.map(positionOf));
  expect(movements.every((one, epoch) => one.continues(movements[epoch - 1]))).toBe(true);
});

/** A circle that needs `thrust` in all, gravity included. */
function circle(thrust, seconds = 10) {
  const radius = Math.sqrt(thrust ** 2 - 9.81 ** 2);
  const rows = Array.from({ length: 200 * seconds + 1 }, (_, i) =>
    [i / 200, radius * Math.sin(i / 200), radius * Math.cos(i / 200), 0].join(' '),
  );
  return scratchFile(`circle-${thrust}.txt`, rows.join('\n'));
}

it('a track past max_accel is a cheater, and one just within it is clear', async () => {
  const { peers, metrics } = await run({
    peers: 4,
    tracks: { files: [circle(19.99), circle(21)], max_accel: 20, tolerance: 0 },
  });
  expect(peers.map(({ role, standing }) => `${role} ${standing}`)).toEqual([
    'honest clear',
    'cheater convicted',
    'honest clear',
    'cheater convicted',
  ]);
  expect(metrics).toMatchObject({ cheaters: 2, false_convictions: 0 });
});

it('a peer whose track has ended goes on refereeing', async () => {
  const { peers, events } = await run({
    peers: 2,
    tracks: { files: [circle(12, 2.5), circle(13)] },
  });
  const votedOn = (mover) =>
    events.filter((event) => event.event === 'vote' && event.mover === mover).length;
  expect([votedOn(0), votedOn(1)]).toEqual([3, 10]);
  expect(peers.map(({ standing }) => standing)).toEqual(['clear', 'clear']);
});

it('refuses a cheat that needs controls', async () => {
  await expect(
    run({ tracks: { files: [circle(12)] }, cheaters: [{ cheat: 'thrust-boost' }] }),
  ).rejects.toThrow(/needs a piloted ship/);
});

it("deals out a log's players, whatever its columns, units and up axis", async () => {
  const rows = Array.from({ length: 201 }, (_, i) => {
    // Falling freely down y needs no thrust. The other does so too, and also jumps.
    const height = -490.5 * (i / 50) ** 2;
    return `${i * 20};fair;${i};${height};0\n${i * 20};foul;${i + (i > 100 ? 40 : 0)};${height};0`;
  });
  const file = scratchFile('log.csv', ['clock;who;a;b;c', ...rows, ''].join('\n'));
  const columns = 't=clock:ms,id=who,x=a,y=b,z=c';
  const result = await run({
    peers: 2,
    tracks: { files: [file], columns, length_unit: 'cm', up: 'y', max_accel: 12 },
  });
  expect(result.peers.map(({ role, standing }) => `${role} ${standing}`)).toEqual([
    'honest clear',
    'cheater convicted',
  ]);
});

it('convicts a jump across a gap that is too far to fly, and no shorter one', async () => {
  const across = (metres) => {
    const times = Array.from({ length: 161 }, (_, i) => i / 40 + (i > 80 ? 4 : 0));
    return scratchFile(
      `gap-${metres}.txt`,
      times.map((t) => `${t} ${t > 4 ? metres : 0} 0 0\n`).join(''),
    );
  };
  const { peers } = await run({
    peers: 2,
    physics: { gravity: [0, 0, 0] },
    tracks: { files: [across(79), across(90)], max_accel: 20 },
  });
  expect(peers.map(({ role, standing }) => `${role} ${standing}`)).toEqual([
    'honest clear',
    'cheater convicted',
  ]);
});

it('makes no cheater of a noisy track whose stamps nearly repeat', async () => {
  const rows = Array.from({ length: 400 }, (_, i) => {
    const t = (i >> 1) / 50 + (i % 2) / 10_000;
    return `${t} ${t + (i % 7) * 1e-4} 0 0\n`;
  });
  const result = await run({
    peers: 2,
    tracks: { files: [scratchFile('twins.txt', rows.join(''))], max_accel: 12 },
  });
  expect(result.metrics).toMatchObject({ cheaters: 0, false_convictions: 0 });
});
