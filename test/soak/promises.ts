// Holds a finished match to the promises, from the injector's record and the peers' notes alone.
// It imports no referee code: a bug there must not be able to excuse itself here.
import { isDeepStrictEqual } from 'node:util';
import type { Note, Place } from '../../peer/machine.js';
import type { Bytes } from '../../protocol/crypto.js';
import { Header } from '../../protocol/generated/wire.js';
import type { Subject } from '../../protocol/vote.js';
import { lastKeepersOf } from '../../sim/participants/matchmaker.js';
import type { Scenario } from '../../sim/scenario/schema.js';
import type { Stay } from '../../sim/scenario/stays.js';
import type { Played } from '../../sim/score/played.js';

export type Noted = Note & { node: number; atMs: number };

export interface Evidence extends Pick<Played, 'participants' | 'truth' | 'match' | 'links'> {
  notes: readonly Noted[];
  /** Whom a proof convicts, as `scrutineer verify` sees it. */
  verify(proof: Bytes): number | undefined;
  /** The podium that chains show, as it sees them. */
  replay(chains: Bytes[][]): Place[] | undefined;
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
    ...court.convictionsLost(),
    ...court.newcomersUntold(),
    ...court.alarmsIgnored(),
    ...court.placesStolen(),
    ...court.placesUnproved(),
    ...court.placesDenied(),
    ...court.punctualSuspected(),
    ...court.leaversSuspected(),
  ];
}

/** Whether every packet comes within half an epoch, but for those that a fault strikes. */
export function isCalm(scenario: Scenario): boolean {
  const { network, game, referees } = scenario;
  const { reordering, latency, jitter } = network;
  return (
    isLossless(scenario) &&
    referees.check_time === 0 &&
    reordering === 0 &&
    Number(latency) + jitter < game.epoch / 2
  );
}

function isLossless({ network }: Scenario): boolean {
  return [network, ...network.links].every(
    ({ loss, bandwidth = {} }) =>
      !loss && Object.values(bandwidth).every((rate) => rate === 'unlimited'),
  );
}

/** In a calm match, a conviction is announced, asked for and sent within so many epochs. */
const NEWS_EPOCHS = 3;

class Court {
  private readonly honest: number[];
  /** The peers whose faults were all over by the end of the flight. */
  private readonly connected: number[];
  /** The honest ones among them that are there at the end. */
  private readonly judges: number[];
  /** The honest peers that no fault strikes. */
  private readonly sound: number[];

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
    this.judges = this.honest.filter(
      (peer) => this.connected.includes(peer) && this.stayOf(peer).leaveMs === Infinity,
    );
    this.sound = this.honest.filter((peer) => roster[peer].faults.length === 0);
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
    // A peer that has crashed has forgotten its votes, and has its budget anew.
    const duty = ({ node, mover, epoch, atMs }: Noted & Subject): string => {
      const life = this.evidence.participants.roster[node].faults.filter(
        ({ fault, start }) => fault === 'crash' && 1000 * start <= atMs,
      ).length;
      return `${node}/${life}/${mover}/${epoch}`;
    };
    const abstentions = this.notes('abstained', this.honest);
    const shed = new Set(abstentions.filter(({ lacking }) => lacking === 'budget').map(duty));
    for (const vote of this.notes('voted', this.honest)) {
      if (shed.has(duty(vote)))
        yield `peer ${vote.node} voted on epoch ${vote.epoch} of peer ${vote.mover}, which it had shed`;
    }
  }

  *disagreements(): Generator<string> {
    if (this.isJammed) return;
    const list = (judge: number): string => `[${this.convictedBy(judge).join(', ')}]`;
    for (const judge of this.judges) {
      // With sectors, agreement is promised only as far as honest keepers link the peers.
      const linked = this.keepersOf(judge) ?? this.judges;
      const odd = linked.find(
        (other) => this.judges.includes(other) && list(other) !== list(judge),
      );
      if (odd === undefined) continue;
      yield `peer ${judge} ends with ${list(judge)} convicted, and peer ${odd} with ${list(odd)}`;
      return;
    }
  }

  /** A conviction outlives the peer that reached it, if that peer stayed long enough to be asked for the proof. */
  *convictionsLost(): Generator<string> {
    if (!this.isCalmChurn) return;
    const { schedule } = this.evidence.match;
    for (const { node, peer, atMs } of this.notes('convicted', this.sound)) {
      if (this.stayOf(node).leaveMs < atMs + NEWS_EPOCHS * schedule.epochMs) continue;
      const judge = this.judges.find((one) => !this.convictedBy(one).includes(peer));
      const heard = this.sound.some(
        (one) => this.judges.includes(one) && this.stayOf(one).startMs <= atMs,
      );
      if (heard && judge !== undefined)
        yield `peer ${node} convicted peer ${peer}, and peer ${judge} never learnt of it`;
    }
  }

  /** A newcomer soon knows of the convictions from before its time, whether or not it stays to the end. */
  *newcomersUntold(): Generator<string> {
    if (!this.isCalmChurn) return;
    const { epochMs } = this.evidence.match.schedule;
    for (const newcomer of this.sound) {
      const { joinMs, startMs, leaveMs } = this.stayOf(newcomer);
      const dueMs = startMs + NEWS_EPOCHS * epochMs;
      if (leaveMs < dueMs) continue;
      const tellers = this.sound.filter((peer) => this.stayOf(peer).leaveMs >= dueMs);
      const known = this.notes('convicted', [newcomer]).filter(({ atMs }) => atMs <= dueMs);
      for (const { peer, atMs } of this.notes('convicted', tellers)) {
        if (atMs < joinMs && !known.some((note) => note.peer === peer))
          yield `newcomer ${newcomer} did not soon learn that peer ${peer} was convicted`;
      }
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
      // An equivocator may have shown an honest referee another segment, and a strategy may bury a vote.
      const liars = dissent
        .filter((vote) => this.reached(alarm.node, vote))
        .map(({ node }) => node)
        .filter((node) => !this.evidence.participants.roster[node].cheating?.strategy)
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

  /** An urgent vote goes to the committee alone. It reaches others in its referee's next envelope, if there is one. */
  private reached(judge: number, { node, mover, epoch, atMs }: Noted & Subject): boolean {
    const seated = this.evidence.match.election.holdsPublicSeat(judge, mover, epoch);
    return seated || this.notes('signed', [node]).some((signed) => signed.atMs >= atMs);
  }

  /** Cheating does not win: not for a moment is a peer placed whose cheat the rules in force forbid. */
  *placesStolen(): Generator<string> {
    const thieves = this.evidence.truth.misbehaviours.filter(
      ({ segment }) => segment !== undefined && this.forbidsEveryCheat(segment),
    );
    for (const { node, places } of this.notes('podium', this.honest)) {
      for (const { peer } of places) {
        const theft = thieves.find((thief) => thief.peer === peer);
        if (theft)
          yield `peer ${node} placed peer ${peer}, which cheated in epoch ${theft.segment}`;
      }
    }
  }

  /** Anyone can replay a podium offline. Of those who end with the same places, one is tried. */
  *placesUnproved(): Generator<string> {
    const last = this.honest.flatMap((node) => this.notes('podium', [node]).at(-1) ?? []);
    const distinct = new Map(last.map((note) => [JSON.stringify(note.places), note]));
    for (const { node, places, chains = [] } of distinct.values()) {
      if (places.length > 0 && !isDeepStrictEqual(this.evidence.replay(chains), places))
        yield `peer ${node} ends with a podium that its chains do not bear out`;
    }
  }

  /** Nor can anyone keep an honest peer from the place that it has earned. */
  *placesDenied(): Generator<string> {
    const { match, participants } = this.evidence;
    if (this.isJammed) return;
    const { podium } = participants.scenario.referees;
    const finishes = this.notes('signed', match.everyone)
      .filter(({ node, epoch }) => epoch === match.finalEpochOf(node))
      .map(({ header }) => Header.decode(header))
      .filter(({ retired }) => !retired)
      .sort((a, b) => b.score - a.score || a.scoreTick - b.scoreTick || a.author - b.author)
      .map(({ author }) => author);
    for (const judge of this.judges) {
      const placed = (this.notes('podium', [judge]).at(-1)?.places ?? []).map(({ peer }) => peer);
      const deserving = finishes.filter(
        (peer) => placed.includes(peer) || this.linkedTo(judge).includes(peer),
      );
      const due = deserving.slice(0, podium === 'all' ? undefined : podium);
      if (due.join() !== placed.join())
        yield `peer ${judge} ends with the podium [${placed.join(', ')}], and not [${due.join(', ')}]`;
    }
  }

  /** Nobody can cast suspicion on a punctual honest peer, though it has left. One that has vanished is not punctual. */
  *punctualSuspected(): Generator<string> {
    const { sound } = this;
    const { scenario } = this.evidence.participants;
    for (const { node, peer, reason, atMs } of this.notes('suspected', sound)) {
      // No loss or delay makes a packet early, or junk.
      const excused = !isCalm(scenario) && reason !== 'early' && reason !== 'junk';
      if (!sound.includes(peer) || excused) continue;
      const { abrupt, leaveMs } = this.stayOf(peer);
      if (!(abrupt && atMs > leaveMs && ['late', 'unfetchable'].includes(reason)))
        yield `peer ${node} suspected punctual peer ${peer} as ${reason}, at ${Math.round(atMs)} ms`;
    }
  }

  /** On any network: a peer that has had a leaver's farewell holds nothing against it at the end. */
  *leaversSuspected(): Generator<string> {
    const { match } = this.evidence;
    const lastMs = match.schedule.endMs(match.schedule.playEpochs - 1 - NEWS_EPOCHS);
    for (const judge of this.judges.filter((peer) => this.sound.includes(peer))) {
      const told = this.notes('roster', [judge]).filter(
        ({ change, atMs }) => change === 'left' && atMs < lastMs,
      );
      for (const peer of this.notes('finished', [judge]).at(-1)?.suspected ?? []) {
        if (this.sound.includes(peer) && told.some((note) => note.peer === peer))
          yield `peer ${judge} still suspects peer ${peer}, which left properly`;
      }
    }
  }

  /** Links that have no room for many of the envelopes may never have room for a proof or a chain. */
  private get isJammed(): boolean {
    const { overflowed, shed, sent } = this.evidence.links.packets;
    return overflowed - shed > sent / 10;
  }

  private get isCalmChurn(): boolean {
    return this.evidence.match.open && isCalm(this.evidence.participants.scenario);
  }

  private stayOf(peer: number): Stay {
    return this.evidence.participants.roster[peer].stay;
  }

  /** Any other kernel lets some cheats through, and a chain with those is legal. */
  private forbidsEveryCheat(epoch: number): boolean {
    const { referees, physics } = this.evidence.participants.scenario;
    if (!physics) return true;
    const inForce = referees.kernels.flatMap((entry) => {
      if (typeof entry === 'string') return entry;
      const { first_epoch: first = 0, last_epoch: last = Infinity } = entry;
      return 'kernel' in entry && epoch >= first && epoch <= last ? entry.kernel : [];
    });
    return inForce.includes('replay') && (!physics.collisions || inForce.includes('contact'));
  }

  /**
   * The judges whose final headers must reach this one. With sectors a header goes from keeper to
   * keeper, and is not acknowledged, so it is promised only over links that lose nothing.
   */
  private linkedTo(judge: number): number[] {
    const { sectors } = this.evidence.match;
    if (!sectors) return this.judges;
    if (!isLossless(this.evidence.participants.scenario)) return [judge];
    const linked = new Set([judge]);
    for (const peer of linked)
      for (const kept of this.judges) if (this.keepersOf(kept)!.includes(peer)) linked.add(kept);
    return [...linked];
  }

  private keepersOf(peer: number): number[] | undefined {
    return lastKeepersOf(this.evidence.participants.roster, this.evidence.match, peer);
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
