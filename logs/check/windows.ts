// Cuts a recording into stretches that can each be judged alone.
import type { Batch } from '../../games/race/kernels/kernel.js';
import type { Samples } from '../../games/race/kernels/encoded-batch.js';
import { thrust } from '../../games/race/kernels/thrust.js';
import { PUSH_FIELDS } from '../../games/race/physics/body.js';
import type { Limits } from '../../games/race/physics/limits.js';
import { PASSAGE_FIELDS } from '../../games/race/physics/scene.js';
import { SCENE_PLANES, SCENE_SAMPLES } from '../recording/format.js';
import type { Recording } from '../recording/reader.js';

/** The most samples that are ever in memory for one recording with no scene. */
const WINDOW_SAMPLES = 1 << 15;
/** A scene travels in the kernels' settings, and `contact` tries each passage at each sample. */
const WINDOW_PASSAGES = 1024;

/** `first` is the tick of its index 0. With a scene it has been read already, and checked for damage. */
export interface Window {
  first: number;
  samples: Samples;
}

export function* windowsOf(recording: Recording, limits: Limits): Generator<Window, void> {
  const { samples, hull } = recording.footer;
  const firstFor = (from: number): number => Math.max(0, from - thrust.history(limits));
  if (!hull) {
    for (let from = 1; from < samples; from += WINDOW_SAMPLES) {
      const [first, to] = [firstFor(from), Math.min(samples, from + WINDOW_SAMPLES)];
      yield { first, samples: recording.source(first, to, from - first, limits) };
    }
    return;
  }
  for (let from = 1, to; from < samples; from = to) {
    to = Math.min(samples, from - (from % SCENE_SAMPLES) + SCENE_SAMPLES);
    const first = firstFor(from);
    const batch = recording.read(first, to);
    const whole = { ...batch, limits: { ...limits, scene: batch.limits.scene } };
    for (const part of partsOf(whole, from - first, batch.length)) yield { first, samples: part };
  }
}

/** One batch that judges the samples `lead` up to `length`, or several if there are too many passages. */
function* partsOf(batch: Batch, lead: number, length: number): Generator<Batch, void> {
  const scene = batch.limits.scene!;
  const passages = scene.passages.filter(({ first, last }) => last >= lead && first < length);
  const pushes = new Int32Array(PUSH_FIELDS.length * length);
  PUSH_FIELDS.forEach((_, plane) =>
    pushes.set(scene.pushes.subarray(plane * batch.length).subarray(0, length), plane * length),
  );
  const limits = { ...batch.limits, scene: { ...scene, pushes, passages } };
  const part = { limits, lead, length, planes: batch.planes };
  if (passages.length <= WINDOW_PASSAGES || length - lead === 1) {
    yield part;
    return;
  }
  const middle = (lead + length) >> 1;
  yield* partsOf(part, lead, middle);
  yield* partsOf(part, middle, length);
}

/** The words of memory that a window takes: none, if its samples are still in the file. */
export function wordsHeldBy({ samples: { length, limits } }: Window): number {
  const { scene } = limits;
  return scene ? length * SCENE_PLANES + scene.passages.length * PASSAGE_FIELDS.length : 0;
}
