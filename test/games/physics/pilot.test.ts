import seedrandom from 'seedrandom';
import { expect, it } from 'vitest';
import { courseRoom, layCourse } from '../../../games/race/physics/course.js';
import { PilotedFlight } from '../../../games/race/physics/flight.js';
import { wallsOf } from '../../../games/race/physics/limits.js';
import { shipAt } from '../../../games/race/physics/ship.js';
import { limitsFor } from '../../support/flying.js';

function secondsToFinish(limits, seed) {
  const course = layCourse([0, 0, 0], 10, courseRoom(wallsOf(limits)), seedrandom(`${seed}`));
  const flight = new PilotedFlight(course, limits);
  let ship = shipAt([0, 0, 0]);
  let ticks = 0;
  for (; flight.targetsReached < 10 && ticks < 600 * limits.tickRate; ticks++) {
    ship = flight.advance(ship);
  }
  return ticks / limits.tickRate;
}

const seeds = Array.from({ length: 20 }, (_, seed) => seed);

it.each([
  {},
  { gravity: [0, 0, 0] },
  { gravity: [5, -3, -25] },
  { drag: 0.5 },
  { bounds: [50, 50, 50] },
  { tickRate: 10 },
  { tickRate: 240 },
])('the pilot finishes the course in a world with %j', (world) => {
  const times = seeds.map((seed) => secondsToFinish(limitsFor(world), seed));
  expect(Math.max(...times)).toBeLessThan(45);
});

it('half as much thrust again pays', () => {
  const limits = limitsFor();
  const total = (ship) => seeds.reduce((sum, seed) => sum + secondsToFinish(ship, seed), 0);
  expect(total({ ...limits, engine: Math.round(limits.engine * 1.5) })).toBeLessThan(
    0.9 * total(limits),
  );
});
