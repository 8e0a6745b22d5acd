// kernels/replay.ts. Each step starts from a claimed sample, so the four lanes are independent.
import { mix, noteBad, notePeak } from './finding';
import { magnitude, max3, or3, sub } from './fixed';
import { illegal } from './legal';
import { from, inPiece, LANES, samplesAt, to } from './piece';
import { CONTROLS, field, illegalControls, PX, QW, QZ, VX } from './ship';
import { due, step } from './step';

function gap(claimed: usize, plane: i32): v128 {
  return magnitude(sub(due(plane), field(claimed, plane)));
}

/** The widest gap in three consecutive fields. */
function widestGap(claimed: usize, plane: i32): v128 {
  return max3(gap(claimed, plane), gap(claimed, plane + 1), gap(claimed, plane + 2));
}

export function judgeReplay(): void {
  for (let i = from; i < to; i += LANES) {
    const claimed = samplesAt(i);
    const controls = field(claimed, CONTROLS);
    const live = inPiece(i);
    mix(step(samplesAt(i - 1), controls), i, live);

    const position = widestGap(claimed, PX);
    const velocity = widestGap(claimed, VX);
    const attitude = i32x4.max_s(widestGap(claimed, QW), widestGap(claimed, QZ));
    notePeak(0, position, live);
    notePeak(1, velocity, live);
    notePeak(2, attitude, live);

    const differs = i32x4.ne(or3(position, velocity, attitude), i32x4.splat(0));
    noteBad(or3(differs, illegalControls(controls), illegal(claimed)), i);
  }
}
