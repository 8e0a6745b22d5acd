import { BODY_FIELDS, PUSH_FIELDS } from '../../games/race/physics/body.js';
import { checkBodies, checkRange } from './capacity.js';
import { columnsOf } from './columns.js';
import type { Detector, Pairs, Pushes, Space, Stages, World } from './world.js';

/** Runs `work`, and turns an exception into a rejection. */
function promised<T>(work: () => T): Promise<T> {
  return new Promise((resolve) => resolve(work()));
}

/** A world on the CPU. Its bodies are stored in the resolver's memory. */
export function cpuWorld(name: string, space: Space, detector: Detector, resolver: Stages): World {
  const { bodies } = resolver;
  let pairs: Pairs = new Uint32Array(0);
  let pushes: Pushes | undefined;
  return {
    name,
    write(first, written) {
      checkBodies(first, written, space);
      for (const field of BODY_FIELDS) bodies[field].set(written[field], first);
    },
    step: (ticks) =>
      promised(() => {
        for (let tick = 0; tick < ticks; tick++) {
          pairs = detector.detect(bodies);
          pushes = resolver.resolve(bodies, pairs);
        }
      }),
    read: (first, count) =>
      promised(() => {
        checkRange(first, count, space);
        return columnsOf(BODY_FIELDS, (field) => bodies[field].slice(first, first + count));
      }),
    pushes: (first, count) =>
      promised(() => {
        checkRange(first, count, space);
        return columnsOf(
          PUSH_FIELDS,
          (field) => pushes?.[field].slice(first, first + count) ?? new Int32Array(count),
        );
      }),
    pairs: () => Promise.resolve(pairs.slice()),
    close: () => Promise.resolve(),
  };
}
