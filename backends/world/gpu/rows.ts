// Bodies, pushes and the space as shaders/world/state.wgsl has them.
import { BODY_FIELDS, type Body } from '../../../games/race/physics/body.js';
import { MAX_WELLS } from '../../../games/race/physics/well.js';
import { columnsOf } from '../columns.js';
import type { Bodies, Space } from '../world.js';

/** The words in a body, a push or a tally. */
export const ROW_WORDS = 8;
const BUCKETS_PER_BODY = 8;
/** Well within the smallest buffer limit that WebGPU allows. */
const MOST_BUCKETS = 1 << 24;
const PLACES = { px: 0, py: 1, pz: 2, radius: 3, vx: 4, vy: 5, vz: 6, mass: 7 };

export function rowsOf(bodies: Bodies): Int32Array<ArrayBuffer> {
  const count = bodies.radius.length;
  const rows = new Int32Array(count * ROW_WORDS);
  for (const field of BODY_FIELDS) {
    const [column, place] = [bodies[field], PLACES[field]];
    for (let i = 0; i < count; i++) rows[i * ROW_WORDS + place] = column[i];
  }
  return rows;
}

export function columnsIn<Field extends keyof Body>(
  rows: Int32Array,
  fields: readonly Field[],
): Record<Field, Int32Array> {
  return columnsOf(fields, (field) => {
    const [column, place] = [new Int32Array(rows.length / ROW_WORDS), PLACES[field]];
    for (let i = 0; i < column.length; i++) column[i] = rows[i * ROW_WORDS + place];
    return column;
  });
}

export function bucketsFor(bodies: number): number {
  return Math.min(MOST_BUCKETS, 2 ** Math.ceil(Math.log2(BUCKETS_PER_BODY * Math.max(1, bodies))));
}

export function spaceWords(space: Space, room: number): Int32Array<ArrayBuffer> {
  const { gravity, drag, walls, restitution, bodies, mutual, pulls } = space;
  // prettier-ignore
  return Int32Array.of(
    ...gravity, drag, ...walls, restitution, bodies, Number(mutual), pulls.length, room,
    ...pulls, ...new Int32Array(MAX_WELLS - pulls.length),
    bucketsFor(bodies), 0, 0, 0,
  );
}
