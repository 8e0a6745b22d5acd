// The stages in WebAssembly. simd/assembly/world/ is the other side.
import { BODY_FIELDS, PUSH_FIELDS } from '../../games/race/physics/body.js';
import { CapabilityError } from '../backend.js';
import { exportsOf, load } from '../simd/module.js';
import { tooManyPairs } from './capacity.js';
import { columnsOf } from './columns.js';
import type { Bodies, Pairs, Space, Stages } from './world.js';

/** Addresses are in bytes. */
interface WorldAssembly extends Record<
  'space' | 'bodies' | 'pushes' | 'pairs' | 'columnBytes',
  { value: number }
> {
  memory: { buffer: ArrayBuffer };
  allocate(bodies: number, wells: number, pairs: number): number;
  detect(): number;
  detectAllPairs(): number;
  resolve(pairs: number): void;
}

export async function openSimdStages(space: Space, mostPairs: number): Promise<Stages> {
  const { bodies: count, gravity, drag, walls, restitution, mutual, pulls } = space;
  const assembly = (await load('world.wasm', exportsOf)) as WorldAssembly;
  // Allocate everything now, so that the memory never grows and its views stay valid.
  const room = Math.min(mostPairs, (count * (count - 1)) / 2);
  if (!assembly.allocate(count, pulls.length, room))
    throw new CapabilityError(`there is no memory for a world of ${count} bodies; use fewer`);
  const { buffer } = assembly.memory;
  const settings = [
    ...gravity,
    drag,
    ...walls,
    restitution,
    Number(mutual),
    pulls.length,
    ...pulls,
  ];
  new Int32Array(buffer, assembly.space.value).set(settings);

  const columnsAt = <Field extends string>(fields: readonly Field[], at: number) =>
    columnsOf(fields, (_, i) => new Int32Array(buffer, at + i * assembly.columnBytes.value, count));
  const own = columnsAt(BODY_FIELDS, assembly.bodies.value);
  const pushes = columnsAt(PUSH_FIELDS, assembly.pushes.value);
  const list = new Uint32Array(buffer, assembly.pairs.value, 2 * room);

  const take = (bodies: Bodies): void => {
    if (bodies !== own) for (const field of BODY_FIELDS) own[field].set(bodies[field]);
  };
  const detectBy =
    (detector: 'detect' | 'detectAllPairs') =>
    (bodies: Bodies): Pairs => {
      take(bodies);
      const found = assembly[detector]();
      if (found > room) throw tooManyPairs(mostPairs);
      return list.subarray(0, 2 * found);
    };
  return {
    bodies: own,
    detect: detectBy('detect'),
    detectAllPairs: detectBy('detectAllPairs'),
    resolve(bodies, pairs) {
      if (pairs.length > list.length) throw tooManyPairs(mostPairs);
      take(bodies);
      if (pairs.buffer !== buffer) list.set(pairs);
      assembly.resolve(pairs.length / 2);
      if (bodies !== own) for (const field of PUSH_FIELDS) bodies[field].set(own[field]);
      return pushes;
    },
  };
}
