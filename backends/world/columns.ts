// Bodies and pushes as one typed array for each field, and back.
import { BODY_FIELDS, type Body } from '../../games/race/physics/body.js';
import type { Bodies } from './world.js';

type Columns<Field extends string> = Record<Field, Int32Array>;

export function columnsOf<Field extends string>(
  fields: readonly Field[],
  column: (field: Field, index: number) => Int32Array,
): Columns<Field> {
  const columns = {} as Columns<Field>;
  fields.forEach((field, index) => (columns[field] = column(field, index)));
  return columns;
}

export function bodiesOf(bodies: readonly Body[]): Bodies {
  return columnsOf(BODY_FIELDS, (field) => {
    const column = new Int32Array(bodies.length);
    bodies.forEach((body, i) => (column[i] = body[field]));
    return column;
  });
}

export function blankBody(): Body {
  return { px: 0, py: 0, pz: 0, vx: 0, vy: 0, vz: 0, radius: 0, mass: 0 };
}

/** Fills `body`, so that a loop need allocate nothing. */
export function bodyAt(bodies: Bodies, i: number, body = blankBody()): Body {
  body.px = bodies.px[i];
  body.py = bodies.py[i];
  body.pz = bodies.pz[i];
  body.vx = bodies.vx[i];
  body.vy = bodies.vy[i];
  body.vz = bodies.vz[i];
  body.radius = bodies.radius[i];
  body.mass = bodies.mass[i];
  return body;
}
