// Honest flights, for the self-test and the benchmark.
import seedrandom from 'seedrandom';
import { checkpointOf, checkpointTicks, type Checkpoint } from '../games/race/checkpoint.js';
import { Replay, type Inputs, type Unclaimed } from '../games/race/kernels/inputs.js';
import { allocatePlanes, type Batch } from '../games/race/kernels/kernel.js';
import { anywhere, courseRoom, layCourse } from '../games/race/physics/course.js';
import { PilotedFlight } from '../games/race/physics/flight.js';
import {
  DEFAULT_SHIP,
  DEFAULT_WORLD,
  shipLimits,
  wallsOf,
  type WorldRules,
} from '../games/race/physics/limits.js';
import { FIELDS, shipAt } from '../games/race/physics/ship.js';

const WORLD: WorldRules = { ...DEFAULT_WORLD, tickRate: 40 };
const TARGETS = 10;

/** One ship's spawn, and the `ticks` samples in which the pilot laps a course from it. */
export function flyShip(seed: number, ticks: number, changes: Partial<WorldRules> = {}): Batch {
  const random = seedrandom(`fleet ${seed}`);
  const limits = shipLimits({ ...WORLD, ...changes }, DEFAULT_SHIP);
  const room = courseRoom(wallsOf(limits));
  const spawn = anywhere(room, random);
  const flight = new PilotedFlight(layCourse(spawn, TARGETS, room, random), limits);
  const planes = allocatePlanes(ticks + 1);
  for (let tick = 0, ship = shipAt(spawn); tick <= ticks; tick++, ship = flight.advance(ship)) {
    for (const field of FIELDS) planes[field][tick] = ship[field];
  }
  return { limits, length: ticks + 1, lead: 1, planes };
}

/** A stepped segment that claims just what its controls give. */
export function claimedTruly(flight: Unclaimed): Inputs {
  const [replay, every] = [new Replay(flight), checkpointTicks(flight.limits.tickRate)];
  const checkpoints: Checkpoint[] = [];
  for (let i = 1; i <= flight.controls.length; i++) {
    replay.advance();
    if (i % every === 0 && i < flight.controls.length) checkpoints.push(checkpointOf(replay.ship));
  }
  return { ...flight, checkpoints, end: replay.ship, score: replay.score };
}
