// Holds a finished match to the promises, from the injector's record and the peers' notes alone.
// It imports no referee code: a bug there must not be able to excuse itself here.
import type { Note } from '../../peer/machine.js';
import type { Bytes } from '../../protocol/crypto.js';
import type { Played } from '../../sim/score/played.js';

export type Noted = Note & { node: number };

export interface Evidence extends Pick<Played, 'participants' | 'truth' | 'match'> {
  notes: readonly Noted[];
  /** Whom a proof convicts, as `scrutineer verify` sees it. */
  verify(proof: Bytes): number | undefined;
}

/** Every way in which the match broke a promise. */
export function breaches(evidence: Evidence): string[] {
  const court = new Court(evidence);
  return [
    ...court.innocentsConvicted(),
    ...court.badProofs(),
    ...court.slotsSignedTwice(),
    ...court.votesWithoutWork(),
    ...court.disagreements(),
    ...court.alarmsIgnored(),
  ];
}

class Court {
  private readonly honest: number[];
  /** The peers whose faults were all over by the end of the flight. */
  private readonly connected: number[];
  private readonly judges: number[];

  constructor(private readonly evidence: Evidence) {
    const { roster, scenario } = evidence.participants;
    const peers = [...roster.keys()];
    this.honest = peers.filter((peer) => !roster[peer].cheating && !roster[peer].lying);
    this.connected = peers.filter((peer) =>
      roster[peer].faults.every(
        ({ fault, start, duration }) =>
          fault.startsWith('clock') || start + duration <= scenario.duration + 0.01,
      ),
    );
    this.judges = this.honest.filter((peer) => this.connected.includes(peer));
  }

  *innocentsConvicted(): Generator<string> {
    const guilty = this.evidence.truth.misbehaviours
      .filter(({ kind }) => kind !== 'mischief')
      .map(({ peer }) => peer);
    for (const { node, peer } of this.notes('convicted', this.honest)) {
      if (!guilty.includes(peer))
        yield `peer ${node} convicted peer ${peer}, which did nothing that can be proved`;
    }
  }

  *badProofs(): Generator<string> {
    for (const { node, peer, proof } of this.notes('convicted', this.honest)) {
      if (!proof || this.evidence.verify(proof) !== peer)
        yield `peer ${node} convicted peer ${peer} with no valid proof`;
    }
  }

  *slotsSignedTwice(): Generator<string> {
    const slots = new Set<string>();
    for (const { node, epoch } of this.notes('signed', this.honest)) {
      if (slots.has(`${node}/${epoch}`)) yield `peer ${node} signed epoch ${epoch} twice`;
      slots.add(`${node}/${epoch}`);
    }
  }

  *votesWithoutWork(): Generator<string> {
    const shed = new Set(
      this.notes('abstained', this.honest)
        .filter(({ lacking }) => lacking === 'budget')
        .map(({ node, mover, epoch }) => `${node}/${mover}/${epoch}`),
    );
    for (const { node, mover, epoch } of this.notes('voted', this.honest)) {
      if (shed.has(`${node}/${mover}/${epoch}`))
        yield `peer ${node} voted on epoch ${epoch} of peer ${mover}, which it had shed`;
    }
  }

  *disagreements(): Generator<string> {
    const list = (judge: number): string => `[${this.convictedBy(judge).join(', ')}]`;
    for (const judge of this.judges) {
      // With sectors, agreement is promised only as far as honest keepers link the peers.
      const linked = this.evidence.match.sectors?.keepersOf(judge) ?? this.judges;
      const odd = linked.find(
        (other) => this.judges.includes(other) && list(other) !== list(judge),
      );
      if (odd === undefined) continue;
      yield `peer ${judge} ends with ${list(judge)} convicted, and peer ${odd} with ${list(odd)}`;
      return;
    }
  }

  /** One honest referee is enough: its "violation" convicts the mover, and all who voted otherwise. */
  *alarmsIgnored(): Generator<string> {
    const votes = this.notes('voted', this.connected);
    for (const alarm of votes.filter(
      ({ node, vote }) => this.judges.includes(node) && vote.firstBadTick > 0,
    )) {
      const dissent = votes.filter(
        ({ mover, epoch, vote }) =>
          mover === alarm.mover &&
          epoch === alarm.epoch &&
          vote.firstBadTick !== alarm.vote.firstBadTick,
      );
      // An equivocator may have shown an honest referee another segment.
      const liars = dissent
        .map(({ node }) => node)
        .filter((node) =>
          this.evidence.truth.misbehaviours.some(
            ({ kind, peer }) => kind === 'lie' && peer === node,
          ),
        );
      for (const peer of [alarm.mover, ...liars]) {
        if (this.convictedBy(alarm.node).includes(peer)) continue;
        yield `peer ${alarm.node} voted "violation" on epoch ${alarm.epoch} of peer ${alarm.mover}, yet never convicted peer ${peer}`;
      }
    }
  }

  private convictedBy(judge: number): number[] {
    return [...new Set(this.notes('convicted', [judge]).map(({ peer }) => peer))].sort(
      (a, b) => a - b,
    );
  }

  private notes<What extends Note['what']>(
    what: What,
    nodes: readonly number[],
  ): Extract<Noted, { what: What }>[] {
    return this.evidence.notes.filter(
      (note): note is Extract<Noted, { what: What }> =>
        note.what === what && nodes.includes(note.node),
    );
  }
}
