import { CLEAN, type Finding } from '../games/race/kernels/kernel.js';
import type { Vote } from '../protocol/ballot.js';
import type { Match } from '../protocol/match.js';
import type { Segment } from '../protocol/segment.js';

/** The only right vote on a segment, from the finding of each kernel in force for it. */
export function voteFrom(segment: Pick<Segment, 'baseTick'>, findings: readonly Finding[]): Vote {
  const bad = findings.map(({ firstBad }) => firstBad).filter((index) => index !== CLEAN);
  return {
    firstBadTick: bad.length > 0 ? segment.baseTick + Math.min(...bad) : 0,
    checksum: findings.reduce((sum, { checksum }) => (Math.imul(sum, 31) + checksum) >>> 0, 0),
  };
}

/** Here and now, by default with the reference kernels. Proofs are checked this way, on no device. */
export function recompute(match: Match, segment: Segment): Vote {
  return voteFrom(
    segment,
    match.kernelSchedule
      .at(segment.envelope.epoch)
      .map((kernel) => match.judge(kernel, segment.batch)),
  );
}
