import fc from 'fast-check';
import seedrandom from 'seedrandom';
import { batchOf } from '../../../games/race/kernels/kernel.js';
import { applyPush, IMMOVABLE, MAX_MASS, TOP_SPEED } from '../../../games/race/physics/body.js';
import { FINE_METRE, METRE, UNIT } from '../../../games/race/physics/fixed.js';
import { CITED, pushOn } from '../../../games/race/physics/push.js';
import { passagesAt, planesOfPushes } from '../../../games/race/physics/scene.js';
import { packControls, shipAt } from '../../../games/race/physics/ship.js';
import { stepped } from '../../../games/race/physics/step.js';
import { MAX_PULL } from '../../../games/race/physics/well.js';
import { anyLimits } from '../../support/flying.js';

/** A ship, its world, and how roughly it is treated: `speed` is in metres a tick. */
export const anyStage = fc.record({
  limits: anyLimits.map((limits) => ({ ...limits, topSpeed: TOP_SPEED })),
  hull: fc.record({
    radius: fc.constant(2 * METRE),
    mass: fc.constantFrom(1, 100, MAX_MASS),
    restitution: fc.constantFrom(0, UNIT / 2, UNIT),
  }),
  pulls: fc.array(fc.constantFrom(1 << 10, 1 << 17, MAX_PULL), { maxLength: 3 }),
  speed: fc.constantFrom(0.05, 1, 16),
  ticksBetweenBodies: fc.constantFrom(1, 7, 60),
  seed: fc.nat(),
});

/** Flies `from` for one tick, under the push that it declares. */
export function flownWith(from, push, controls, limits) {
  const pushed = { ...from };
  applyPush(pushed, push);
  return { ...stepped(pushed, controls, limits), push };
}

/** An honest flight under wild controls, among wells, with bodies thrown at it. */
export function flyAmong({ limits, hull, pulls, speed, ticksBetweenBodies, seed }, ticks) {
  const random = seedrandom(String(seed));
  const within = (most) => Math.round((2 * random.quick() - 1) * most) | 0;
  const throttle = () => Math.max(0, Math.min(32, 16 + within(40)));
  const bodyNear = (ship, first, metres, fastest) => {
    const body = { first, radius: 3 * METRE + within(2 * METRE), crowd: 1, side: 1, pull: 0 };
    for (const axis of 'xyz') {
      body[`v${axis}`] = within(fastest * FINE_METRE);
      body[`p${axis}`] = ship[`p${axis}`] + within(metres * METRE) - (body[`v${axis}`] >> 9);
    }
    return body;
  };

  const samples = [shipAt([0, 0, 0])];
  const passages = pulls.map((pull) => {
    return { ...bodyNear(samples[0], 1, 20, 0.01), last: ticks, mass: IMMOVABLE, pull };
  });
  const contacts = [];
  for (let tick = 1, controls = 0; tick <= ticks; tick++) {
    const from = samples[tick - 1];
    if (tick % 25 === 1)
      controls = packControls({ main: throttle(), up: throttle(), left: throttle() });
    if (tick % ticksBetweenBodies === 0) {
      const mass = [IMMOVABLE, 1, 100, MAX_MASS][Math.floor(4 * random.quick())];
      const crowd = mass !== IMMOVABLE && tick % 3 === 0 ? CITED : 1;
      passages.push({ ...bodyNear(from, tick, 3, speed), last: tick + 3, mass, crowd });
    }
    const { push, touched } = pushOn(
      { ...from, ...hull },
      passagesAt(passages, tick),
      hull.restitution,
      limits,
    );
    if (touched.length > 0) contacts.push(tick);
    samples.push(flownWith(from, push, controls, limits));
  }
  return { limits, hull, samples, passages, contacts };
}

export function sceneBatchOf({ limits, hull, samples, passages }, lead = 1) {
  const scene = { hull, passages, pushes: planesOfPushes(samples) };
  return batchOf({ ...limits, scene }, samples, lead);
}
