// The least acceleration that can cross a gap, given the speeds at which it is entered and left.
// Three samples at a time would pass a jump of twice the distance that a ship can fly from rest to
// rest, since one triple sees only the speeding up and the next only the braking.
//
// Take four samples, and let u(t) be the acceleration less gravity. The change of mean velocity at
// each inner sample is ∫ u(t) hat(t) dt, where hat rises from 0 at one neighbour to 1 and falls to 0 at
// the other. So for any vectors p and q:
//
//   p·entering + q·leaving ≤ max|u| · ∫ |p hat₁ + q hat₂| dt
//
// Every choice gives a true lower bound. Reweighted least squares only looks for the best one.
import { add, dot, length, scale, type Vector } from '../../games/race/physics/vector.js';

/** An interval this many times the one before it is a gap. */
export const GAP = 2.5;
const STEPS = 24;
const ROUNDS = 12;

/** The change of mean velocity at one end of a gap, less what gravity gave. */
export interface VelocityChange {
  change: Vector;
  /** How long the interval on its other side is. */
  seconds: number;
}

/** `needs` allows for an error of `tolerance` in each position, and `accel` for none. */
export function acrossGap(
  entering: VelocityChange,
  gapSeconds: number,
  leaving: VelocityChange,
  tolerance: number,
): { accel: number; needs: number } {
  // The trapezium rule overstates a convex integrand, so the bound stays true.
  const weights = Array.from({ length: STEPS + 1 }, () => gapSeconds / STEPS);
  weights[0] = (weights[0] + entering.seconds) / 2;
  weights[STEPS] = (weights[STEPS] + leaving.seconds) / 2;
  const errorAt = ({ seconds }: VelocityChange): number =>
    2 * tolerance * (1 / seconds + 1 / gapSeconds);

  const best = { accel: 0, needs: 0 };
  let sizes = weights.map(() => 1);
  for (let round = 0; round < ROUNDS; round++) {
    let [pp, pq, qq] = [0, 0, 0];
    weights.forEach((weight, i) => {
      const [share, pull] = [i / STEPS, weight / sizes[i]];
      pp += pull * (1 - share) * (1 - share);
      pq += pull * (1 - share) * share;
      qq += pull * share * share;
    });
    const p = mix(entering.change, qq, leaving.change, -pq);
    const q = mix(entering.change, -pq, leaving.change, pp);
    const lengths = weights.map((_, i) => length(mix(p, 1 - i / STEPS, q, i / STEPS)));
    const integral = lengths.reduce((sum, size, i) => sum + size * weights[i], 0);
    if (!(integral > 0)) break;
    const work = dot(p, entering.change) + dot(q, leaving.change);
    const error = length(p) * errorAt(entering) + length(q) * errorAt(leaving);
    best.accel = Math.max(best.accel, work / integral);
    best.needs = Math.max(best.needs, (work - error) / integral);
    const longest = Math.max(...lengths);
    sizes = lengths.map((size) => Math.max(size / longest, 1e-3));
  }
  return best;
}

function mix(a: Vector, ofA: number, b: Vector, ofB: number): Vector {
  return add(scale(a, ofA), scale(b, ofB));
}
