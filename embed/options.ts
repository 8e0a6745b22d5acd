// What a game gives to `attach`, and what it gets. docs/library.md is the manual.
import type { GossipSub } from '@libp2p/gossipsub';
import type { Libp2p, PeerId, PrivateKey } from '@libp2p/interface';
import type { Standing, Suspicion } from '../referee/standings.js';
import type { ProofFile } from './proof-file.js';
import type { State } from '../games/sampled/state.js';
import type { MatchRules, Player } from './terms.js';

export interface AttachOptions {
  /** Started, and able to dial every other player by its id. */
  node: Libp2p<{ pubsub: GossipSub }>;
  /** The Ed25519 key that the node was made with. */
  privateKey: PrivateKey;
  /** Everyone, this node included, in any order. */
  players: readonly Player[];
  rules: MatchRules;
  /** How many seconds to wait for the others. 30 if unset. */
  lobbyTimeout?: number;
  /** Leaves the lobby or the match. */
  signal?: AbortSignal;
  /** Another player's signed movement, which no kernel may have judged yet. Its ticks only go up. */
  onMove?(move: { player: string; tick: number; state: State }): void;
  /** It may be the network's fault, and it wears off. */
  onSuspicion?(suspicion: { player: string; reason: Suspicion }): void;
  /** Once for each player that is convicted, which may be this one. */
  onConviction?(conviction: { player: string; proof: ProofFile }): void;
}

/** A match that is being played. */
export interface Attachment {
  /** The match id, as the `match` of its proofs has it. */
  readonly id: string;
  /** The last tick that is due by the match's clock. */
  readonly dueTick: number;
  /** Hands over this player's state: every tick, from 1, in order. Throws an InputError. */
  move(tick: number, state: Pick<State, 'position'> & Partial<Pick<State, 'orientation'>>): void;
  /** In this node's eyes, now. */
  standingOf(player: PeerId | string): Standing;
  /** Settles once the peer has left the node. It rejects with whatever a callback threw. */
  readonly finished: Promise<{ interrupted: boolean }>;
}
