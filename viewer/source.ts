import type {
  Explanation,
  Mark,
  MatchInfo,
  Place,
  State,
  StreamMessage,
  Truth,
  VerdictSummary,
} from './api.js';

/** A match as the server reads it: a recording, or one that is being played. */
export interface MatchSource {
  readonly info: MatchInfo;
  /** The last tick that can be asked for. */
  readonly newestTick: number;
  frames(from: number, count: number, step: number): Float32Array;
  state(tick: number): State;
  marks(): Mark[];
  truth(): Truth;
  podium(): Place[];
  verdicts(): VerdictSummary[];
  explain(peer: number): Explanation | undefined;
  /** As its file would be. */
  proof(peer: number): object | undefined;
  /** Only for a live match. Returns what stops it. */
  subscribe?(listener: (message: StreamMessage | Float32Array) => void): () => void;
}
