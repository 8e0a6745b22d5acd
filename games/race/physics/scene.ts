// What a kernel knows of a world with wells or contacts, over one batch.
import { PUSH_FIELDS, type Push } from './body.js';
import { stride } from './contact.js';
import type { Neighbour } from './push.js';

/** A ship as a body, and how it bounces. */
export interface Hull {
  radius: number;
  mass: number;
  /** Q15. */
  restitution: number;
}

/** A neighbour that flies straight in the ticks `first` to `last`, with its state as `first` starts. */
export interface Passage extends Neighbour {
  first: number;
  last: number;
}

// prettier-ignore
export const PASSAGE_FIELDS = [
  'first', 'last',
  'px', 'py', 'pz',
  'vx', 'vy', 'vz',
  'radius', 'mass', 'crowd', 'side', 'pull',
] as const;

/** A batch's surroundings. Its ticks are indices into the batch. */
export interface Scene {
  hull: Hull;
  /** What the mover declares: a plane for each of PUSH_FIELDS, each as long as the batch. */
  pushes: Int32Array;
  passages: readonly Passage[];
}

/** The passage, advanced to the start of `tick`. */
export function passageAt(passage: Passage, tick: number): Passage {
  const { first, last, vx, vy, vz, radius, mass, crowd, side, pull, id } = passage;
  const px = (passage.px + Math.imul(stride(vx), tick - first)) | 0;
  const py = (passage.py + Math.imul(stride(vy), tick - first)) | 0;
  const pz = (passage.pz + Math.imul(stride(vz), tick - first)) | 0;
  return { first: tick, last, px, py, pz, vx, vy, vz, radius, mass, crowd, side, pull, id };
}

export function passagesAt(passages: readonly Passage[], tick: number): Passage[] {
  const present: Passage[] = [];
  for (const passage of passages)
    if (passage.first <= tick && tick <= passage.last) present.push(passageAt(passage, tick));
  return present;
}

export function lengthOf({ pushes }: Scene): number {
  return pushes.length / PUSH_FIELDS.length;
}

/** The push that the mover declares on the way to sample `i`. */
export function declaredAt(scene: Scene, i: number): Push {
  const [{ pushes }, n] = [scene, lengthOf(scene)];
  // prettier-ignore
  return {
    px: pushes[i], py: pushes[n + i], pz: pushes[2 * n + i],
    vx: pushes[3 * n + i], vy: pushes[4 * n + i], vz: pushes[5 * n + i],
  };
}

/** For a Scene. A sample with no push has had none. */
export function planesOfPushes(samples: readonly { push?: Push }[]): Int32Array {
  const planes = new Int32Array(PUSH_FIELDS.length * samples.length);
  samples.forEach(({ push }, i) => {
    if (push)
      PUSH_FIELDS.forEach((field, plane) => (planes[plane * samples.length + i] = push[field]));
  });
  return planes;
}
