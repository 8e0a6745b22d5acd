// With no controls: whatever the engine did, each sample lies within one tick's thrust of where its
// predecessor would have coasted to, in position and in velocity, and has turned no more than it can.
import { inMetres } from '../difference.js';
import { FINE_BITS, FINE_METRE, UNIT } from '../physics/fixed.js';
import type { Limits } from '../physics/limits.js';
import { FIELDS, positionOf, type Ship } from '../physics/ship.js';
import { atWall, coast, stepped, travel } from '../physics/step.js';
import { length, subtract } from '../physics/vector.js';
import { CLEAN, emptyFinding, mix, perLimits, sampleAt, type Kernel } from './kernel.js';
import { illegality, quarterNorm } from './legal.js';
import { takePush, withPlanes } from './pushed.js';
import { compare, lengthSquared, NOSE_ERROR, sphereOf, type Sphere } from './sphere.js';

type Three<T> = [position: T, velocity: T, turn: T];

export const spheresOf = perLimits((limits): Three<Sphere> => {
  const fine = 1 << FINE_BITS;
  const push = limits.engine * NOSE_ERROR + 8 + 4 * limits.tolerance * fine;
  // Half the chord between two quaternions (Q14), at top spin (Q24) about both axes at once.
  const turn = Math.ceil((1.05 * Math.SQRT2 * limits.topSpin) / 1024) + 8;
  return [sphereOf(push / fine + 2), sphereOf(push), { shift: 0, limitSquared: turn * turn }];
});

/** The velocity with which the ship arrived: a wall reverses and halves it. */
function arrival(position: number, velocity: number, wall: number): number {
  return atWall(position, wall) ? Math.imul(velocity, -2) : velocity;
}

function measure(
  from: Ship,
  to: Ship,
  limits: Limits,
  [position, velocity]: Three<Sphere>,
): Three<number> {
  const vx = coast(from.vx, limits.gravityX, limits.drag);
  const vy = coast(from.vy, limits.gravityY, limits.drag);
  const vz = coast(from.vz, limits.gravityZ, limits.drag);
  return [
    lengthSquared(
      to.px - travel(from.px, vx, limits.wallX),
      to.py - travel(from.py, vy, limits.wallY),
      to.pz - travel(from.pz, vz, limits.wallZ),
      position.shift,
    ),
    lengthSquared(
      arrival(to.px, to.vx, limits.wallX) - vx,
      arrival(to.py, to.vy, limits.wallY) - vy,
      arrival(to.pz, to.vz, limits.wallZ) - vz,
      velocity.shift,
    ),
    quarterNorm(to.qw - from.qw, to.qx - from.qx, to.qy - from.qy, to.qz - from.qz),
  ];
}

/** Its peaks are the squared stray in position, in velocity and in orientation. */
export const reach: Kernel = {
  name: 'reach',
  version: 1,
  fields: FIELDS.slice(0, FIELDS.indexOf('qz') + 1),
  history: () => 1,

  words: perLimits((limits) => {
    const { wallX, wallY, wallZ, gravityX, gravityY, gravityZ, drag, topSpeed } = limits;
    const [position, velocity, turn] = spheresOf(limits);
    // prettier-ignore
    return withPlanes([
      wallX, wallY, wallZ, gravityX, gravityY, gravityZ, drag, topSpeed,
      position.shift, position.limitSquared, velocity.shift, velocity.limitSquared, turn.limitSquared,
    ], limits);
  }),

  judge({ planes, limits, lead, length }) {
    const spheres = spheresOf(limits);
    const finding = emptyFinding();
    let from = sampleAt(planes, lead - 1);
    for (let i = lead; i < length; i++) {
      const to = sampleAt(planes, i);
      const strays = measure(takePush(from, limits, i), to, limits, spheres);
      let bad = illegality(to, limits) !== undefined;
      for (let s = 0; s < strays.length; s++) {
        bad ||= strays[s] > spheres[s].limitSquared;
        finding.peaks[s] = Math.max(finding.peaks[s], strays[s]);
      }
      finding.checksum = mix(finding.checksum, strays[0] ^ strays[1] ^ strays[2], i);
      if (bad && finding.firstBad === CLEAN) finding.firstBad = i;
      from = to;
    }
    return finding;
  },

  explain({ planes, limits }, i) {
    const to = sampleAt(planes, i);
    const illegal = illegality(to, limits);
    if (illegal) return illegal;
    const spheres = spheresOf(limits);
    const from = takePush(sampleAt(planes, i - 1), limits, i);
    const [position, velocity, turn] = measure(from, to, limits, spheres);
    if (position > spheres[0].limitSquared) {
      const coasted = stepped(from, 0, limits);
      const away = inMetres(length(subtract(positionOf(to), positionOf(coasted))));
      const allowed = inMetres(Math.sqrt(spheres[0].limitSquared) * 2 ** spheres[0].shift);
      return `it strays ${away} from a coasting path in one tick, and the rules allow ${allowed}`;
    }
    if (velocity > spheres[1].limitSquared) {
      return `its velocity changes in one tick by ${compare(velocity, spheres[1], limits.tickRate / FINE_METRE, 'm/s')}`;
    }
    return `it turns in one tick by about ${compare(turn, spheres[2], 4 / UNIT, 'rad')}`;
  },
};
