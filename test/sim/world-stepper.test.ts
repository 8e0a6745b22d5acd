import { expect, it } from 'vitest';
import { aroundOf } from '../../dist/games/race/physics/around.js';
import { PilotedFlight } from '../../dist/games/race/physics/flight.js';
import { passagesAt } from '../../dist/games/race/physics/scene.js';
import { participantsOf, matchOf } from '../../dist/sim/participants/participants.js';
import { WorldStepper } from '../../dist/sim/play/world-stepper.js';
import { scenarioOf } from '../support/matches.js';

const physics = {
  bounds: [60, 60, 60],
  collisions: true,
  wells: [{ radius: 5, gravity: 2 }],
  asteroids: [{ count: 30, radius: [1, 3], belt: [12, 25], thickness: 20 }],
};

it('gives each ship the neighbours from which its push follows, through legs, jumps and exits', async () => {
  const scenario = scenarioOf({ peers: 24, physics, ships: { radius: [2, 4] } });
  const match = matchOf(await participantsOf(scenario));
  const { sky } = match.game.surroundings;
  const world = await WorldStepper.open(match);
  const pilots = match.everyone.map(
    (i) => new PilotedFlight(match.game.course(i), match.game.limitsOf(i)),
  );
  let ships = pilots.map((_, i) => match.game.spawn(i));
  const met = { sky: 0, ships: 0, crowded: 0 };
  for (let tick = 1; tick < 110; tick += tick === 70 ? 17 : 1) {
    if (tick === 50) ships.fill(undefined, 0, 8);
    const arounds = await world.meet(tick, ships);
    const wholeSky = passagesAt(sky.legAt(tick), tick);
    ships = ships.map((ship, i) => {
      const { push, touched, hull, neighbours } = arounds[i];
      expect(touched.every(({ id }) => id < sky.bodies || ships[id - sky.bodies])).toBe(true);
      if (!ship) return undefined;
      const others = touched.filter(({ id }) => id >= sky.bodies);
      expect(aroundOf(ship, hull, neighbours)).toMatchObject({ push, touched });
      expect(aroundOf(ship, hull, [...wholeSky, ...others]).push).toEqual(push);
      met.sky += touched.length - others.length;
      met.ships += others.length;
      met.crowded += others.filter(({ crowd }) => crowd > touched.length).length;
      return pilots[i].advance(ship, tick, arounds[i]);
    });
  }
  await world.close();
  expect(Math.min(...Object.values(met))).toBeGreaterThan(10);
});

it.each([
  ['cuda', /physics.backend.*"cuda"/],
  [{ detect: 'auto' }, /physics.backend.detect.*"auto"/],
  [{ find: 'gpu' }, /unknown key "find"/],
])('refuses the backend %j', (backend, message) => {
  expect(() => scenarioOf({ physics: { backend } })).toThrow(message);
});
