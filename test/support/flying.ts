import fc from 'fast-check';
import { shipLimits } from '../../games/race/physics/limits.js';
import { packControls, shipAt } from '../../games/race/physics/ship.js';
import { stepped } from '../../games/race/physics/step.js';

export const world = { tickRate: 40, gravity: [0, 0, -9.81], bounds: [2000, 2000, 1000], drag: 0 };

export function limitsFor(changes = {}, design = {}) {
  return shipLimits({ ...world, ...changes }, { radius: 2, density: 100, ...design });
}

/** `start` and the samples that follow it, under `controls(tick, ship)`. */
export function fly(limits, ticks, controls, start = shipAt([0, 0, 0])) {
  const samples = [start];
  for (let tick = 1; tick <= ticks; tick++) {
    const from = samples[tick - 1];
    samples.push(stepped(from, controls(tick, from), limits));
  }
  return samples;
}

const throttle = fc.oneof(fc.constantFrom(0, 32), fc.integer({ min: 0, max: 32 }));
const controls = fc
  .record({ main: throttle, up: throttle, down: throttle, left: throttle, right: throttle })
  .map(packControls);
const gravity = fc.integer({ min: -15, max: 15 });

export const anyLimits = fc
  .record({
    tickRate: fc.constantFrom(10, 20, 40, 64, 240),
    gravity: fc.tuple(gravity, gravity, gravity),
    bounds: fc.constantFrom([50, 50, 50], [200, 90, 60], [1000, 1000, 500]),
    drag: fc.constantFrom(0, 0, 0.01, 0.3, 1),
  })
  .map((changes) => limitsFor(changes));

/** A legal flight under wild controls, often into walls. */
export const anyFlight = fc
  .tuple(
    anyLimits,
    fc.array(controls, { minLength: 1, maxLength: 12 }),
    fc.integer({ min: 1, max: 80 }),
  )
  .map(([limits, plan, hold]) => ({
    limits,
    samples: fly(limits, 600, (tick) => plan[Math.floor(tick / hold) % plan.length]),
  }));
