// A marble that rolls through a yard of crates, on Rapier's deterministic build. Each player has a world
// of its own. An input is two signed bytes: the push along x and y.
import RAPIER from '@dimforge/rapier3d-deterministic-compat';

/** @typedef {{ world: RAPIER.World, goals: number }} Marble */
/** @typedef {{ crates: number }} Options */

const PUSH = 6; // m/s², at full stick
const RADIUS = 0.5;
// prettier-ignore
const GOALS = [[6, 6], [-6, -6], [6, -6], [-6, 6]];
/** @type {{ position: [number, number, number], size: [number, number, number] }[]} */
const YARD = [
  { position: [0, 0, -0.5], size: [20, 20, 1] },
  { position: [10, 0, 1], size: [1, 20, 2] },
  { position: [-10, 0, 1], size: [1, 20, 2] },
  { position: [0, 10, 1], size: [20, 1, 2] },
  { position: [0, -10, 1], size: [20, 1, 2] },
];

/** The first body that was made. @param {Marble} marble */
const ballOf = ({ world }) => world.getRigidBody(0);

/** @param {Marble} marble @param {Uint8Array} input @param {number} tickRate */
function roll(marble, input, tickRate, push = PUSH) {
  const ball = ballOf(marble);
  const [x = 0, y = 0] = new Int8Array(input.buffer);
  const impulse = (push * ball.mass()) / 128 / tickRate;
  ball.applyImpulse({ x: x * impulse, y: y * impulse, z: 0 }, true);
  marble.world.step();
  const [goalX, goalY] = GOALS[marble.goals % GOALS.length];
  const at = ball.translation();
  if (Math.abs(at.x - goalX) < 1.5 && Math.abs(at.y - goalY) < 1.5) marble.goals++;
  return marble;
}

/** @type {import('scrutineer').Game<Marble, Options>} */
export default {
  name: 'marble',
  version: 1,
  options: { crates: 8 },
  load: () => RAPIER.init(),

  spawn({ options, tickRate, random }) {
    const { RigidBodyDesc, ColliderDesc } = RAPIER;
    const world = new RAPIER.World({ x: 0, y: 0, z: -9.81 });
    world.timestep = 1 / tickRate;
    const ball = RigidBodyDesc.dynamic().setTranslation(-8, 8 * random() - 4, RADIUS);
    world.createCollider(ColliderDesc.ball(RADIUS).setDensity(20), world.createRigidBody(ball));
    for (const { position, size } of YARD) {
      const wall = ColliderDesc.cuboid(size[0] / 2, size[1] / 2, size[2] / 2);
      world.createCollider(wall.setTranslation(...position));
    }
    for (let i = 0; i < options.crates; i++) {
      const crate = RigidBodyDesc.dynamic().setTranslation(
        8 * random() - 4,
        8 * random() - 4,
        1 + i / 4,
      );
      world.createCollider(ColliderDesc.cuboid(0.4, 0.4, 0.4), world.createRigidBody(crate));
    }
    return { world, goals: 0 };
  },
  step: (marble, input, { tickRate }) => roll(marble, input, tickRate),
  // Poses and velocities alone would not restore the solver's contacts.
  save({ world, goals }) {
    const snapshot = world.takeSnapshot();
    const bytes = new Uint8Array(4 + snapshot.length);
    new DataView(bytes.buffer).setUint32(0, goals);
    bytes.set(snapshot, 4);
    return bytes;
  },
  // Rapier trusts a snapshot: a hostile one can keep `step` from returning. docs/library.md has the limit.
  restore: (bytes) => ({
    world: RAPIER.World.restoreSnapshot(bytes.subarray(4)),
    goals: new DataView(bytes.buffer).getUint32(0),
  }),
  free: ({ world }) => world.free(),
  position(marble) {
    const { x, y, z } = ballOf(marble).translation();
    return [x, y, z];
  },
  score: ({ goals }) => goals,
  level: () => YARD,

  bot(marble) {
    const [at, velocity] = [ballOf(marble).translation(), ballOf(marble).linvel()];
    const [goalX, goalY] = GOALS[marble.goals % GOALS.length];
    const sticks = [goalX - at.x - 0.6 * velocity.x, goalY - at.y - 0.6 * velocity.y];
    return Uint8Array.from(sticks, (stick) => 120 * Math.max(-1, Math.min(1, Math.round(stick))));
  },
  cheats: {
    boost: (marble, input, { tickRate }) => roll(marble, input, tickRate, 1.01 * PUSH),
    'free-goal'(marble, input, { tick, tickRate }) {
      if (tick % (2 * tickRate) === 0) marble.goals++;
      return roll(marble, input, tickRate);
    },
  },
};
