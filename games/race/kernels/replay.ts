// `replay` on samples, as a recording has them: one physics step from each must give the next, to
// the last bit. inputs.ts judges a segment that has only its controls.
import { differenceOf } from '../difference.js';
import { FIELDS, legalControls } from '../physics/ship.js';
import { step, stepped } from '../physics/step.js';
import { CLEAN, emptyFinding, gap, mix, perLimits, sampleAt, type Kernel } from './kernel.js';
import { illegality } from './legal.js';
import { takePush, withPlanes } from './pushed.js';

/** The words that a device needs to fly a tick. */
export const dynamicsOf = perLimits((limits): readonly number[] => {
  const { wallX, wallY, wallZ, gravityX, gravityY, gravityZ, drag, topSpeed } = limits;
  const shared = [wallX, wallY, wallZ, gravityX, gravityY, gravityZ, drag, topSpeed];
  return [...shared, limits.engine, limits.bow, limits.topSpin];
});

/** Its peaks are the largest error in a component of position, of velocity, and of attitude. */
export const replay: Kernel = {
  name: 'replay',
  version: 1,
  fields: FIELDS,
  history: () => 1,

  words: perLimits((limits) => withPlanes(dynamicsOf(limits), limits)),

  judge({ planes, limits, lead, length }) {
    const finding = emptyFinding();
    const { peaks } = finding;
    let ship = sampleAt(planes, lead - 1);
    for (let i = lead; i < length; i++) {
      const claimed = sampleAt(planes, i);
      ship.controls = claimed.controls;
      finding.checksum = mix(finding.checksum, step(takePush(ship, limits, i), limits), i);

      const position = Math.max(
        gap(ship.px, claimed.px),
        gap(ship.py, claimed.py),
        gap(ship.pz, claimed.pz),
      );
      const velocity = Math.max(
        gap(ship.vx, claimed.vx),
        gap(ship.vy, claimed.vy),
        gap(ship.vz, claimed.vz),
      );
      const attitude = Math.max(
        Math.max(gap(ship.qw, claimed.qw), gap(ship.qx, claimed.qx)),
        Math.max(gap(ship.qy, claimed.qy), gap(ship.qz, claimed.qz)),
        Math.max(gap(ship.pitchSpin, claimed.pitchSpin), gap(ship.yawSpin, claimed.yawSpin)),
      );
      peaks[0] = Math.max(peaks[0], position);
      peaks[1] = Math.max(peaks[1], velocity);
      peaks[2] = Math.max(peaks[2], attitude);

      const legal = legalControls(claimed.controls) && illegality(claimed, limits) === undefined;
      const bad = !legal || (position | velocity | attitude) !== 0;
      if (bad && finding.firstBad === CLEAN) finding.firstBad = i;
      ship = claimed;
    }
    return finding;
  },

  explain({ planes, limits }, i) {
    const claimed = sampleAt(planes, i);
    if (!legalControls(claimed.controls)) return 'it declares a throttle past full';
    const due = stepped(takePush(sampleAt(planes, i - 1), limits, i), claimed.controls, limits);
    const difference = differenceOf(claimed, due, limits.tickRate, 'the signed controls take');
    return difference ? `it ${difference}` : (illegality(claimed, limits) ?? 'nothing is wrong');
  },
};
