import type { Batch } from '../../games/race/kernels/kernel.js';
import type { Segment } from '../../protocol/envelope.js';
import type { Subject, Vote } from '../../protocol/vote.js';
import type { Paths } from './paths.js';

/** What a peer flew from tick `first` up to `to`, if that is still known. Its scene may not be. */
export type ReadFlight = (peer: number, first: number, to: number) => Batch | undefined;

/** Traces the two paths of a segment, in one kind of game. */
export interface Tracer {
  ofSegment(segment: Segment, truth: Vote): Paths;
  /** From the harness's own record alone. `honest` is the vote of an honest referee, if one sat. */
  ofRecord(subject: Subject, honest?: Vote): { paths: Paths; truth: Vote } | undefined;
}
