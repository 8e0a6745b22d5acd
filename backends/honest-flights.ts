// Honest flights, for the self-test and the benchmark.
import seedrandom from 'seedrandom';
import { writePose } from '../games/race/claim.js';
import { Replay, type Unclaimed } from '../games/race/kernels/inputs.js';
import { allocatePlanes, type Batch } from '../games/race/kernels/kernel.js';
import { layoutOf, type WireSegment } from '../games/race/packed.js';
import { anywhere, courseRoom, layCourse } from '../games/race/physics/course.js';
import { PilotedFlight } from '../games/race/physics/flight.js';
import {
  DEFAULT_SHIP,
  DEFAULT_WORLD,
  shipLimits,
  wallsOf,
  type WorldRules,
} from '../games/race/physics/limits.js';
import { copyOf, FIELDS, shipAt, type Ship } from '../games/race/physics/ship.js';
import { encodeBody } from '../games/race/segment.js';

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

/** A stepped segment that claims just what its controls give. `earlier` samples lead in to its start. */
export function claimedTruly(flight: Unclaimed, earlier: readonly Ship[] = []): WireSegment {
  const { limits, firstTick, course, vicinity, start, scoreBefore, controls } = flight;
  const replay = new Replay(flight);
  const flown = Array.from(controls, () => (replay.advance(), copyOf(replay.ship)));
  const rules = {
    limits,
    firstTick,
    course,
    vicinity,
    ticks: flown.length,
    lead: earlier.length + 1,
  };
  const body = encodeBody(layoutOf(rules), [...earlier, start, ...flown], scoreBefore);
  return { ...rules, claim: { pose: writePose(replay.ship), ...replay.score }, body };
}
