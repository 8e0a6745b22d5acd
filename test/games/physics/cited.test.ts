// A cited ship may be a lie, so it gives no more than the engine could have.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { applyPush, IMMOVABLE, MAX_MASS, TOP_SPEED } from '../../../games/race/physics/body.js';
import { FINE_METRE, METRE, UNIT } from '../../../games/race/physics/fixed.js';
import { CITED, pushOn } from '../../../games/race/physics/push.js';

const within = (most) => fc.integer({ min: -most, max: most });
const speed = fc.oneof(within(TOP_SPEED), within(FINE_METRE), within(3000));
const anyBody = (mass) =>
  fc.record({
    ...Object.fromEntries(['px', 'py', 'pz'].map((field) => [field, within(3 * METRE)])),
    ...Object.fromEntries(['vx', 'vy', 'vz'].map((field) => [field, speed])),
    radius: fc.integer({ min: METRE, max: 6 * METRE }),
    mass,
  });
const anyShip = anyBody(fc.integer({ min: 1, max: MAX_MASS }));
const asCited = (body) => ({ ...body, crowd: CITED, side: 1, pull: 0 });

it('any cited ships add at most a tick of full thrust to a push, and no distance', () => {
  let capped = 0;
  fc.assert(
    fc.property(
      anyShip,
      fc.array(anyShip.map(asCited), { minLength: 1, maxLength: 32 }),
      fc.array(anyBody(fc.constant(IMMOVABLE)), { maxLength: 2 }),
      fc.nat(UNIT),
      fc.oneof(fc.integer({ min: 1, max: FINE_METRE }), fc.integer({ min: 1, max: 3000 })),
      (own, cited, bodies, restitution, engine) => {
        const rocks = bodies.map((body) => ({ ...body, crowd: 1, side: 1, pull: 0 }));
        const alone = pushOn(own, rocks, restitution, { engine }).push;
        const { push } = pushOn(own, [...cited, ...rocks], restitution, { engine });
        const kick = Math.hypot(push.vx - alone.vx, push.vy - alone.vy, push.vz - alone.vz);
        expect([push.px, push.py, push.pz]).toEqual([alone.px, alone.py, alone.pz]);
        expect(kick).toBeLessThanOrEqual(engine);
        if (kick > 0.99 * engine) capped++;
      },
    ),
    { numRuns: 3000 },
  );
  expect(capped).toBeGreaterThan(500);
});

/** The default ship, at 40 ticks a second, coasts for a second past a cited one. In m/s. */
function after(ownSpeed, otherSpeed, aside = 0) {
  const perTick = (metres) => Math.round((metres / 40) * FINE_METRE);
  const hull = { py: 0, pz: 0, vy: 0, vz: 0, radius: 2 * METRE, mass: 64 };
  const own = { ...hull, px: 0, vx: perTick(ownSpeed) };
  const other = asCited({ ...hull, px: 5 * METRE, py: aside * METRE, vx: perTick(otherSpeed) });
  for (let tick = 0; tick < 40; tick++) {
    applyPush(own, pushOn(own, [other], UNIT / 2, { engine: perTick(30 / 40) }).push);
    for (const body of [own, other])
      for (const axis of 'xy') body[`p${axis}`] += body[`v${axis}`] >> 8;
  }
  return [own.vx, own.vy].map((speed) => (40 * speed) / FINE_METRE);
}

it('a cited ship still stops one that runs into it at 15 m/s', () => {
  expect(Math.abs(after(15, 0)[0])).toBeLessThan(0.1);
});

it('a cited ship still deflects one that grazes it', () => {
  expect(after(20, 0, 2)[1]).toBeLessThan(-3);
});

it('a cited ship that comes at 188 m/s gives 1.5 m/s at most', () => {
  const [given] = after(0, -188);
  expect(-given).toBeGreaterThan(0);
  expect(-given).toBeLessThanOrEqual(1.5);
});
