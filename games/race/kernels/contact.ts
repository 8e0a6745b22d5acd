// The push that a mover declares for a tick must be exactly what the wells, and the bodies that it
// touched, give to its sample before.
import { PUSH_FIELDS, samePush, type Push } from '../physics/body.js';
import { FINE_METRE, METRE } from '../physics/fixed.js';
import { citedKickCap, pushOn, type Pushed } from '../physics/push.js';
import { declaredAt, PASSAGE_FIELDS, passagesAt } from '../physics/scene.js';
import { length } from '../physics/vector.js';
import { CLEAN, emptyFinding, gap, mix, perLimits, type Batch, type Kernel } from './kernel.js';
import { withPlanes } from './pushed.js';

/** `evidence` shows that the work was done: it depends on where each neighbour was, touched or not. */
function dueAt({ planes, limits }: Batch, i: number): Pushed & { evidence: number } {
  const { hull, passages } = limits.scene!;
  const { radius, mass, restitution } = hull;
  const { px, py, pz, vx, vy, vz } = planes;
  const h = i - 1;
  const own = { px: px[h], py: py[h], pz: pz[h], vx: vx[h], vy: vy[h], vz: vz[h], radius, mass };
  const neighbours = passagesAt(passages, i);
  const { push, touched } = pushOn(own, neighbours, restitution, { engine: limits.engine });
  let evidence = push.px ^ push.py ^ push.pz ^ push.vx ^ push.vy ^ push.vz;
  for (const other of neighbours)
    evidence = (evidence + ((own.px - other.px) ^ (own.py - other.py) ^ (own.pz - other.pz))) | 0;
  return { push, touched, evidence };
}

/**
 * Its peaks are the largest error in a component of a push's position, and of its velocity, and the
 * most contacts in one tick. Where there is no scene it finds nothing, and its finding is blank.
 */
export const contact: Kernel = {
  name: 'contact',
  version: 1,
  fields: PUSH_FIELDS,
  history: () => 1,

  // The number of passages, the hull and the cap on cited ships; the declared pushes; the passages.
  words: perLimits((limits) => {
    const { hull, pushes = [], passages = [] } = limits.scene ?? {};
    const tail = new Int32Array(pushes.length + passages.length * PASSAGE_FIELDS.length);
    tail.set(pushes);
    let at = pushes.length;
    for (const passage of passages) for (const field of PASSAGE_FIELDS) tail[at++] = passage[field];
    const { radius = 0, mass = 0, restitution = 0 } = hull ?? {};
    const mover = [passages.length, radius, mass, restitution, citedKickCap(limits.engine)];
    return withPlanes(mover, limits, tail);
  }),

  judge(batch) {
    const { scene } = batch.limits;
    const finding = emptyFinding();
    const { peaks } = finding;
    for (let i = batch.lead; scene && i < batch.length; i++) {
      const { push, touched, evidence } = dueAt(batch, i);
      const declared = declaredAt(scene, i);
      PUSH_FIELDS.forEach((field, plane) => {
        const peak = plane < 3 ? 0 : 1;
        peaks[peak] = Math.max(peaks[peak], gap(push[field], declared[field]));
      });
      peaks[2] = Math.max(peaks[2], touched.length);
      finding.checksum = mix(finding.checksum, evidence, i);
      if (finding.firstBad === CLEAN && !samePush(push, declared)) finding.firstBad = i;
    }
    return finding;
  },

  explain(batch, i) {
    const { scene, tickRate } = batch.limits;
    const { push, touched } = dueAt(batch, i);
    const show = ({ px, py, pz, vx, vy, vz }: Push): string => {
      const [speed, way] = [
        (length([vx, vy, vz]) * tickRate) / FINE_METRE,
        length([px, py, pz]) / METRE,
      ];
      return `${Number(speed.toPrecision(6))} m/s and ${Number(way.toPrecision(4))} m`;
    };
    const [claimed, due] = [show(declaredAt(scene!, i)), show(push)];
    const bodies = ['nothing', 'one body'][touched.length] ?? `${touched.length} bodies`;
    return `it claims a push of ${claimed}, but it touches ${bodies}, and the rules give ${due === claimed ? 'another of that size' : due}`;
  },
};
