import { encodePacket } from '../protocol/codec.js';
import type { Envelope } from '../protocol/envelope.js';
import type { Sources } from './inbox.js';
import type { Topology, TopologyParts } from './topology.js';

/** Everyone hears everyone: each envelope is pushed to every peer, or else gossiped. */
export class WholeTopology implements Topology {
  readonly wakesOnConviction = false;
  readonly patience: number;
  readonly sources: Sources;

  constructor(private readonly parts: TopologyParts) {
    this.sources = { lastEpoch: parts.referee.match.schedule.lastEpoch };
    // Neighbours that relay nothing must not make an author look late before it has itself been asked.
    this.patience = parts.relayed ? 2 : 1;
  }

  get audience(): number[] {
    return this.parts.referee.playingBesides(this.parts.identity.index);
  }

  /** A mover may have pushed each peer another chain. Gossip would have shown that already. */
  get partners(): number[] {
    return this.parts.relayed ? [] : this.audience;
  }

  /** So that a peer whom gossip missed can ask for the proof. */
  get announced(): number[] {
    return this.parts.referee.standings.proven;
  }

  publish({ packet, epoch }: Envelope): void {
    const { outbox, relayed, referee } = this.parts;
    const { roster } = referee;
    if (relayed) return outbox.push({ type: 'publish', bytes: packet });
    const tried = (peer: number): boolean =>
      roster.isTried(peer, epoch) && !referee.isEjected(peer);
    const to = [...this.audience, ...roster.members.filter(tried)];
    outbox.push({ type: 'publish', bytes: packet, to });
  }

  reached(): boolean {
    return true;
  }

  /** No envelope is left to announce it, so a notice must. */
  convictedLate(peer: number): void {
    const bytes = encodePacket({ notice: { convicted: [peer] } });
    this.parts.outbox.push({ type: 'publish', bytes, to: this.audience });
  }
}
