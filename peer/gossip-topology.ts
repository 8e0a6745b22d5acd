import { encodePacket } from '../protocol/codec.js';
import type { Bytes } from '../protocol/crypto.js';
import type { Envelope, Refereeing } from '../protocol/envelope.js';
import type { Checked, Purpose } from '../referee/output.js';
import type { Sources } from './inbox.js';
import type { Topology, TopologyParts } from './topology.js';

/** Everyone hears everyone: each envelope is gossiped whole. */
export class GossipTopology implements Topology {
  readonly fetchesAfterCall = false;
  readonly wakesOnConviction = false;
  readonly sources: Sources;

  constructor(private readonly parts: TopologyParts) {
    this.sources = { lastEpoch: parts.match.schedule.lastEpoch };
  }

  get audience(): number[] {
    return this.parts.referee.playingBesides(this.parts.identity.index);
  }

  /** So that a peer whom gossip missed can ask for the proof. */
  get announced(): number[] {
    return this.parts.referee.standings.proven;
  }

  publish(_envelope: Envelope, bytes: Bytes): void {
    this.parts.outbox.push({ type: 'publish', bytes });
  }

  readOwn(envelope: Envelope, note: (said: Refereeing) => void): void {
    note(envelope.refereeing!);
    this.parts.referee.receive(envelope, envelope.refereeing);
  }

  /** With gossip a referee holds every player's segment, so it can check for missing citations. */
  judged(purpose: Purpose, results: readonly Checked[]): void {
    if (purpose !== 'vote') return;
    for (const { segment } of results) this.parts.referee.suspectOmission(segment);
  }

  /** No envelope is left to announce it, so a notice must. */
  convictedLate(peer: number): void {
    const { match, identity, outbox } = this.parts;
    const bytes = encodePacket({ notice: { convicted: [peer] } });
    for (let to = 0; to < match.peers; to++)
      if (to !== identity.index) outbox.push({ type: 'send', to, bytes });
  }
}
