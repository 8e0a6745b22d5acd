import { FIELDS, type Field } from '../physics/ship.js';
import { allocatePlanes, type Batch } from './kernel.js';

/** A batch that is still encoded. It decodes straight into whatever memory a backend judges from. */
export interface EncodedBatch extends Omit<Batch, 'planes'> {
  /**
   * Puts the samples `from` up to `to` of one plane (an index into FIELDS) into `words`, from `at` on.
   * Of a plane that is no position, nothing before the last sample of the lead-in is asked for.
   */
  decode(plane: number, from: number, to: number, words: Int32Array, at: number): void;
}

export type Samples = Batch | EncodedBatch;

/** The positions come first among the fields. */
export const POSITION_PLANES = 3;

export function batchFrom(samples: Samples): Batch {
  if ('planes' in samples) return samples;
  const { limits, length, lead } = samples;
  const planes = allocatePlanes(length);
  FIELDS.forEach((field, plane) => {
    const from = plane < POSITION_PLANES ? 0 : lead - 1;
    samples.decode(plane, from, length, planes[field], from);
  });
  return { limits, length, lead, planes };
}

/** Throws a RangeError if the plane is too short, as reading past its end would go unnoticed. */
export function planeOf({ planes, length }: Batch, field: Field): Int32Array {
  if (planes[field].length < length)
    throw new RangeError(`plane ${field} is shorter than its batch`);
  return planes[field];
}

export function judgedIn(batches: readonly Samples[]): number {
  let samples = 0;
  for (const { length, lead } of batches) samples += length - lead;
  return samples;
}
