import type { AnyMatch } from '../../games/open.js';
import type { NetworkSetup } from '../../net/network.js';
import type { CustomCode } from '../adversaries/custom.js';
import type { Architecture } from '../baselines/architectures.js';
import type { Participants } from '../participants/participants.js';
import type { Played } from '../score/played.js';
import type { Watcher } from './watcher.js';

export interface RunOptions extends CustomCode {
  /** Ends the run early, with a result that covers what was played. */
  signal?: AbortSignal;
  /** Whether to keep the list of events, which grows with the match. */
  events?: boolean;
  /** A folder in which to record what each peer flies, under `clean/` and `cheat/`. */
  record?: string;
  /** @internal */
  replayWriter?: ReplayWriter;
  /** @internal Follows the peers' match, which then keeps to the wall clock. */
  watcher?: Watcher;
  onProgress?(architecture: Architecture, share: number): void;
  onWarning?(message: string): void;
  /** Told what was assumed of the files that tracks come from. */
  onNote?(message: string): void;
}

/** Follows a match that is recorded, and adds to its folder once the flights are there. */
export type ReplayWriter = (
  participants: Participants,
  match: AnyMatch,
) => Pick<NetworkSetup, 'observe'> & { keep(folder: string, played: Played): void };
