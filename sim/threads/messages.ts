// What passes between the pool and one of its threads.
import type { Wiring } from '../../net/thread-exchange.js';
import type { Bytes } from '../../protocol/crypto.js';
import type { Architecture } from '../baselines/architectures.js';
import type { Scenario } from '../scenario/schema.js';
import type { Misbehaviour } from '../score/truth.js';
import type { ShardMessage } from '../shards/messages.js';
import type { Totals } from '../shards/totals.js';
import type { NoteBatch } from './notes.js';

export interface ThreadConfig {
  scenario: Scenario;
  charter: Bytes;
  thread: number;
  threads: number;
}

export interface PlayOrder {
  architecture: Architecture;
  wiring: Wiring;
  signatures: SharedArrayBuffer;
  /** That of the match's `Backlog`. */
  unread: Int32Array;
}

export interface PlayedPart extends Totals {
  type: 'played';
  elapsedMs: number;
  misbehaviours: Misbehaviour[];
  backend: string;
}

export type ThreadMessage =
  | ({ type: 'notes' } & NoteBatch)
  | PlayedPart
  | Extract<ShardMessage, { type: 'warning' | 'failure' }>;
