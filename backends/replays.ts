// Stepped segments as 32-bit words, for `simd` and `gpu`. simd/assembly/stepped.ts and
// shaders/stepped.wgsl are the other side.
//
//   table:   stamp, the number of records, and where each starts, counted from the table
//   record:  the settings of `replay`, and then the words that `writeRecord` lists
//   reports: as in layout.ts, one for each record. Its first peak is 1 if the ship left its box.
import { checkpointTicks } from '../games/race/checkpoint.js';
import { judgeInputs, type Inputs } from '../games/race/kernels/inputs.js';
import type { Finding } from '../games/race/kernels/kernel.js';
import { dynamicsOf } from '../games/race/kernels/replay.js';
import { citedKickCap } from '../games/race/physics/push.js';
import { PASSAGE_FIELDS } from '../games/race/physics/scene.js';
import type { Ship } from '../games/race/physics/ship.js';
import type { Capacity } from './chunk.js';
import { findingIn } from './layout.js';

const PREAMBLE_WORDS = 2;
/** A record's words before its controls. */
const FIXED_WORDS = 56;

/** The segments that go to a device together. */
export interface ReplayChunk {
  segments: Inputs[];
  /** The size of its table and records. */
  words: number;
}

/** A ship reaches at most one target a tick, so a long course is cut short. */
function targetsIn({ course, controls }: Inputs): number {
  return Math.min(course.length, controls.length);
}

function recordWords(inputs: Inputs): number {
  const { controls, checkpoints, vicinity } = inputs;
  const passages = PASSAGE_FIELDS.length * (vicinity?.passages.length ?? 0);
  return FIXED_WORDS + controls.length + 4 * checkpoints.length + 3 * targetsIn(inputs) + passages;
}

/** Each chunk holds at least one segment. */
export function replayChunksOf(all: readonly Inputs[], capacity: Capacity): ReplayChunk[] {
  const chunks: ReplayChunk[] = [];
  for (const inputs of all) {
    const words = 1 + recordWords(inputs);
    const last = chunks.at(-1);
    if (last && last.segments.length < capacity.pieces && last.words + words <= capacity.words) {
      last.segments.push(inputs);
      last.words += words;
    } else chunks.push({ segments: [inputs], words: PREAMBLE_WORDS + words });
  }
  return chunks;
}

export function packReplays({ segments }: ReplayChunk, table: Int32Array, stamp: number): void {
  table[0] = stamp;
  table[1] = segments.length;
  let at = PREAMBLE_WORDS + segments.length;
  segments.forEach((inputs, i) => {
    table[PREAMBLE_WORDS + i] = at;
    at = writeRecord(inputs, table, at);
  });
}

// prettier-ignore
function stateOf({ px, py, pz, vx, vy, vz, qw, qx, qy, qz, pitchSpin, yawSpin }: Ship): number[] {
  return [px, py, pz, vx, vy, vz, qw, qx, qy, qz, pitchSpin, yawSpin];
}

/** Returns the index after its last word. */
function writeRecord(inputs: Inputs, words: Int32Array, at: number): number {
  const { limits, controls, checkpoints, course, scoreBefore, score, vicinity } = inputs;
  const put = (values: ArrayLike<number>): void => {
    for (let i = 0; i < values.length; i++) words[at++] = values[i];
  };
  const targets = targetsIn(inputs);
  put(dynamicsOf(limits));
  put([inputs.firstTick, controls.length, checkpointTicks(limits.tickRate), targets]);
  put(stateOf(inputs.start));
  put([scoreBefore.score, scoreBefore.scoreTick]);
  put(stateOf(inputs.end));
  put([score.score, score.scoreTick]);
  put([inputs.end.controls, checkpoints.length]);
  if (vicinity) {
    const { hull, box, passages } = vicinity;
    put([passages.length, hull.radius, hull.mass, hull.restitution, citedKickCap(limits.engine)]);
    for (const side of [0, 1]) put(box.map((sides) => sides[side]));
  } else put(NO_VICINITY);

  put(controls);
  for (const { coarse, digest } of checkpoints) put([coarse[0], coarse[1], coarse[2], digest]);
  for (let i = 0; i < targets; i++) put(course[(scoreBefore.score + i) % course.length]);
  for (const passage of vicinity?.passages ?? []) put(PASSAGE_FIELDS.map((one) => passage[one]));
  return at;
}

/** A count of passages of −1 tells empty space from a vicinity with nothing in it. */
const NO_VICINITY = [-1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];

/** A device knows only the bodies round a segment's box, so a ship that leaves it is replayed here. */
export function gatherReplays(
  { segments }: ReplayChunk,
  reports: Int32Array,
  stamp: number,
): Finding[] {
  return segments.map((inputs, i) => {
    const finding = findingIn(reports, i, stamp);
    return finding.peaks[0] === 0 ? finding : judgeInputs(inputs);
  });
}
