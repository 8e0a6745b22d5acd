import type { Ed25519PrivateKey } from '@libp2p/interface';
import type { Machine, Note } from '../peer/machine.js';
import type { Judge, Movement } from '../protocol/game.js';
import type { Links } from './links.js';
import type { Overlay } from './overlay.js';
import type { CheckCost } from './processors.js';

/** What either network needs to run some machines. Nodes are known by their index. */
export interface NetworkSetup {
  machines: readonly Machine[];
  keys: readonly Ed25519PrivateKey[];
  overlay: Overlay;
  links: Links;
  /** `nodes` says who asks about each movement. */
  judge(movements: Movement[], nodes: readonly number[]): ReturnType<Judge>;
  /** Unset, a check takes no time beyond what it really does. */
  checkCost?: CheckCost;
  observe(node: number, note: Note, atMs: number): void;
  progress?(atMs: number): void;
  /** The virtual network awaits this before its clock moves on to `atMs`. */
  pace?(atMs: number): Promise<void> | undefined;
  /** On the wall clock: match seconds in a real one. */
  timeScale?: number;
  /** Stops the run early. What has been observed so far stands. */
  signal?: AbortSignal;
}

export interface NetworkOutcome {
  /** On the network's own clock. */
  elapsedMs: number;
  /** How well this machine kept the wall clock. Absent on the virtual network, which waits for it. */
  load?: {
    worstLagMs: number;
    busyShare: number;
    /** Local dials that waited too long in the queue, so that their packets were lost. */
    missedDials?: number;
    /** Probes and dials that another machine left unanswered. */
    silences?: number;
  };
}

/** Runs until every machine is done and nothing is in flight. */
export type Network = (setup: NetworkSetup) => Promise<NetworkOutcome>;
