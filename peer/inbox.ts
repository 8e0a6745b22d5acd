import { encodePacket } from '../protocol/codec.js';
import type { Bytes } from '../protocol/crypto.js';
import type { Envelope } from '../protocol/envelope.js';
import type { Fetch, Notice, Signed, Slot } from '../protocol/generated/wire.js';
import type { Match } from '../protocol/match.js';
import {
  openPacket,
  type Packet,
  type PodiumPacket,
  type Proof,
  type SectorPacket,
} from '../protocol/packet.js';
import { GRACE } from '../protocol/schedule.js';
import type { Update } from '../protocol/update.js';
import { accusedIn, flawIn, memberIn, segmentIn, UNDECIDED } from '../referee/proof.js';
import type { Referee } from '../referee/referee.js';
import { CatchUp, Fetches, heldEnvelopes, type HolderOf, type Request } from './catch-up.js';
import type { Arrival, Event, Outbox, Outcome } from './machine.js';
import { ALLOWANCE, RateLimiter } from './rate-limiter.js';
import { admissionsFrom, RosterSync } from './roster-sync.js';
import type { UpdateReceiver } from './update-receiver.js';

const GOSSIPED: Record<'whole' | 'sectors', Packet['type'][]> = {
  whole: ['proof', 'envelope'],
  sectors: ['proof', 'roster', 'departure'],
};

/** Where a node's envelopes come from. */
export interface Sources {
  /** The last epoch for which they are due. */
  lastEpoch: number;
  /** Whom to ask for one. Unset, its author and the other peers take turns. */
  holderOf?: HolderOf;
  /** A node that sends everyone's envelopes without being asked. */
  server?: number;
  sectors?: Extension<SectorPacket> & {
    /** Told of each envelope that has its segment. */
    took(envelope: Envelope): void;
    noticed(from: number, notice: Notice): void;
  };
}

/** A part of a peer that has packets of its own, and things of its own to ask for. */
export interface Extension<Own extends Packet> {
  take(packet: Own, from: number, nowMs: number, bytes: Bytes): Outcome;
  /** What to ask for in this round, and whether there is reason for another round anyway. */
  round(dueEpoch: number): { requests: Request[]; unsettled: boolean };
}

export interface InboxParts {
  sources: Sources;
  /** Without one, updates are no part of the match. */
  updateReceiver?: UpdateReceiver;
  podium?: Extension<PodiumPacket> & { page(slot: Slot, asker: number): Bytes | undefined };
  /** Without one, nothing can end the match early. */
  ending?: { take(motions: readonly Signed[]): Outcome; readonly packet?: Bytes };
}

/** Everything that a peer hears: it vets each packet for the referee, and asks for what is missing. */
export class Inbox {
  private readonly match: Match;
  private readonly rosterSync: RosterSync;
  private readonly limiter: RateLimiter;
  private readonly catchUp: CatchUp;
  /** By author: the epoch of its last envelope that was relayed before it was due. */
  private readonly relayedEarly = new Map<number, number>();

  constructor(
    private readonly referee: Referee,
    private readonly outbox: Outbox,
    private readonly parts: InboxParts,
  ) {
    this.match = referee.match;
    this.limiter = new RateLimiter(this.match.schedule, (from, reason) => {
      outbox.note({ what: 'dropped', from, reason });
      // The link is authenticated, so this falls on the sender, never on whom it posed as.
      referee.suspect(from, 'junk');
    });
    this.catchUp = new CatchUp(referee, parts.sources.holderOf);
    this.rosterSync = new RosterSync(referee, outbox);
  }

  /** True if the packet was news. */
  receive(arrival: Arrival, nowMs: number): boolean {
    const { from, bytes, gossip } = arrival;
    if (!this.limiter.admits(from, nowMs)) return false;
    const packet = openPacket(this.match, bytes);
    const gossiped = GOSSIPED[this.match.sectors ? 'sectors' : 'whole'];
    // A departure that was sent to one peer alone would be refuted by nobody.
    const cameRightWay =
      packet && (gossip ? gossiped.includes(packet.type) : packet.type !== 'departure');
    const outcome = cameRightWay ? this.take(packet, arrival, nowMs) : 'malformed';
    if (outcome === 'news' && gossip) this.outbox.push({ type: 'relay' });
    if (outcome !== 'news' && outcome !== 'nothing') this.limiter.refuse(from, outcome);
    if (this.referee.missing.size > 0) this.ask(this.catchUp.missingSegments(true));
    return outcome === 'news';
  }

  /** Asks for what should be here by `nowMs` and is not. False if nothing is missing. */
  fetchMissing(nowMs: number): boolean {
    const { sources, podium, updateReceiver } = this.parts;
    // 1e-6 stops rounding from putting a timer's own moment in the previous epoch.
    const overdue = Math.floor(nowMs / this.match.schedule.epochMs - GRACE + 1e-6) - 1;
    const { roster, self } = this.referee;
    const dueEpoch = Math.min(sources.lastEpoch, roster.lastEpochOf(self), overdue);
    updateReceiver?.round(overdue);
    const fetches = this.catchUp.round(dueEpoch);
    this.rosterSync.round(fetches);
    const rounds = [sources.sectors?.round(dueEpoch), podium?.round(dueEpoch)];
    this.ask(
      rounds.flatMap((round) => round?.requests ?? []),
      fetches,
    );
    this.outbox.noteVerified();
    return fetches.size > 0 || rounds.some((round) => round?.unsettled);
  }

  ask(requests: readonly Request[], fetches = new Fetches(this.referee.self)): void {
    for (const { from, kind, slot } of requests) fetches.ask(from, kind, slot);
    for (const [to, fetch] of fetches) {
      this.limiter.asked(to, fetch.envelopes);
      this.outbox.push({ type: 'send', to, bytes: encodePacket({ fetch }) });
    }
  }

  private take(packet: Packet, arrival: Arrival, nowMs: number): Outcome {
    const { from, bytes } = arrival;
    const { sources, podium, updateReceiver } = this.parts;
    const { schedule } = this.match;
    const newest = this.match.open ? newestMemberIn(packet) : -1;
    if (newest >= this.referee.roster.size) {
      // The sender may know of an admission that has yet to come here.
      this.rosterSync.heard(from, newest + 1);
      this.limiter.charge(from, 1 / 16);
      return 'nothing';
    }
    switch (packet.type) {
      case 'envelope':
        return this.takeEnvelope(packet.envelope, arrival, nowMs);
      case 'votes':
        return this.limiter.reads(from)
          ? this.takeVotes(packet.envelope, arrival, nowMs)
          : 'nothing';
      case 'update': {
        const { update } = packet;
        const earlyMs = schedule.tickMs(update.tick) - nowMs;
        if (!updateReceiver) return 'malformed';
        return this.putOff(arrival, update, earlyMs, nowMs) ?? updateReceiver.take(update);
      }
      case 'proof':
        return this.takeProof(packet.proof, arrival);
      case 'fetch':
        return this.answer(from, packet.fetch);
      case 'snapshot': {
        const slot = { author: from, epoch: packet.epoch };
        const taken = this.limiter.reads(from) && this.referee.snapshots.offer(slot, packet.state);
        return taken ? 'news' : 'nothing';
      }
      case 'notice':
        if (!this.limiter.serves(from, 0)) return 'nothing';
        sources.sectors?.noticed(from, packet);
        return this.catchUp.heard(from, packet.convicted) ? 'news' : 'nothing';
      case 'roster': {
        if (!this.limiter.reads(from)) return 'nothing';
        const outcome = this.rosterSync.take(packet.admissions, from);
        return (outcome === 'nothing' && this.parts.ending?.take(packet.motions)) || outcome;
      }
      case 'leaders':
      case 'page':
        if (!podium) return 'malformed';
        return this.limiter.reads(from) ? podium.take(packet, from, nowMs, bytes) : 'nothing';
      default:
        if (!sources.sectors) return 'malformed';
        return this.limiter.reads(from)
          ? sources.sectors.take(packet, from, nowMs, bytes)
          : 'nothing';
    }
  }

  /**
   * Nothing is accepted before it is due. What is a little early, as between two honest clocks, is
   * delivered again then. What is far too early is left to be fetched. Undefined if it is due.
   */
  private putOff(
    arrival: Arrival,
    signed: Envelope | Update,
    earlyMs: number,
    nowMs: number,
  ): Outcome | undefined {
    const { schedule } = this.match;
    // A server passes on only what is due by its own clock, which is the one that counts.
    if (earlyMs < schedule.tickMs(1) / 2 || arrival.from === this.parts.sources.server)
      return undefined;
    this.outbox.verified();
    if (!signed.authentic) return 'forged';
    this.limiter.charge(arrival.from, 1 / 16);
    if (earlyMs > GRACE * schedule.epochMs) {
      if ('author' in signed) this.referee.owed.hearEarly(signed);
      this.referee.suspect('author' in signed ? signed.author : signed.mover, 'early');
      return 'nothing';
    }
    this.outbox.push({ type: 'timer', atMs: nowMs + earlyMs, alarm: new Redelivery(arrival) });
    // Each early packet costs its relay some allowance at the next hop, so only an author's first goes on.
    if (!arrival.gossip || !('author' in signed)) return 'nothing';
    if (this.relayedEarly.get(signed.author) === signed.epoch) return 'nothing';
    this.relayedEarly.set(signed.author, signed.epoch);
    return 'news';
  }

  private takeEnvelope(envelope: Envelope, arrival: Arrival, nowMs: number): Outcome {
    const { referee, limiter } = this;
    const { archive } = referee;
    const { author, epoch } = envelope;
    const { from, gossip } = arrival;
    const pushed =
      gossip || arrival.redelivered || from === author || from === this.parts.sources.server;
    const held = archive.get(author, epoch);
    const known = held ? held.sameHeader(envelope) : archive.isPast(author, epoch);
    const isFarewell = envelope.fields.retired && !referee.roster.farewellOf(author);
    if (known && !isFarewell && (held || referee.missing.size === 0)) {
      if (!pushed && !limiter.hasAsked(from)) return 'replayed';
      // A fetch can overtake gossip, so this is no offence, but neither is it free.
      if (gossip) limiter.charge(from, 1 / this.match.peers);
      const addsVotes = held && !held.has('refereeing') && envelope.has('refereeing');
      return addsVotes && limiter.reads(from)
        ? this.takeVotes(envelope, arrival, nowMs)
        : 'nothing';
    }
    if (!archive.follows(author) && !limiter.hasAskedFor(envelope) && !isFarewell) {
      if (!pushed) return limiter.hasAsked(from) ? 'nothing' : 'replayed';
      // Envelopes of unfollowed authors expire early, so a resend must not count as new.
      if (epoch < referee.epoch - archive.unchainedEpochs) return 'nothing';
    }
    // Whoever passed on a stripped envelope would be blamed for it, or would hide its calls from a seat.
    if (!envelope.has('segment') || !(this.match.sectors || envelope.has('refereeing')))
      return 'forged';
    const early = this.putOff(arrival, envelope, this.match.schedule.endMs(epoch) - nowMs, nowMs);
    if (early) return early;
    this.outbox.verified();
    if (!envelope.authentic) return 'forged';
    if (gossip) this.catchUp.met(from);
    const { convicted = [], admissions = 0 } = envelope.refereeing ?? {};
    this.catchUp.heard(author, convicted);
    this.rosterSync.heard(author, this.match.founders + admissions);
    this.parts.sources.sectors?.took(envelope);
    if (referee.receive(envelope)) return 'news';
    limiter.charge(from, 1 / ALLOWANCE);
    return 'nothing';
  }

  private takeVotes(votes: Envelope, arrival: Arrival, nowMs: number): Outcome {
    if (votes.author === this.referee.self) return 'nothing';
    const early = this.putOff(
      arrival,
      votes,
      this.match.schedule.endMs(votes.epoch) - nowMs,
      nowMs,
    );
    if (early) return early;
    this.outbox.verified();
    if (!votes.authentic || !votes.has('refereeing')) return 'forged';
    this.rosterSync.heard(votes.author, this.match.founders + (votes.refereeing?.admissions ?? 0));
    this.referee.receiveVotes(votes);
    return 'nothing';
  }

  private takeProof(proof: Proof, { from, gossip }: Arrival): Outcome {
    if (this.referee.standings.isConvicted(accusedIn(proof))) {
      if (gossip) this.limiter.charge(from, 1 / this.match.peers);
      return 'nothing';
    }
    // It may hold, against another player to whom the admitter has given the same place.
    if (!this.referee.roster.recognises(accusedIn(proof), memberIn(proof))) {
      this.limiter.charge(from);
      return 'nothing';
    }
    this.outbox.verified(proof.exhibits.length + proof.updates.length);
    const flaw = flawIn(this.match, proof);
    if (flaw === UNDECIDED) this.limiter.charge(from);
    if (flaw) return flaw === UNDECIDED ? 'nothing' : 'forged';
    const segment = segmentIn(proof);
    if (segment) this.outbox.noteChecked([segment]);
    this.referee.convict(proof, gossip);
    // Those who passed the segment can now be checked, though its mover answers no more.
    if (segment?.snapshot.length) this.referee.snapshots.offer(segment.envelope, segment.snapshot);
    return 'news';
  }

  private answer(to: number, fetch: Fetch): Outcome {
    const { envelopes, proofs, votes, pages, snapshots, admissions } = fetch;
    const items =
      envelopes.length + proofs.length + votes.length + 2 * (pages.length + admissions.length);
    if (!this.limiter.serves(to, items)) return 'nothing';
    const answers = [
      ...admissions.flatMap((first) => admissionsFrom(this.referee, first) ?? []),
      ...heldEnvelopes(this.referee, fetch),
      ...proofs.flatMap((accused) => this.referee.standings.proofAgainst(accused) ?? []),
      ...pages.flatMap((slot) => this.parts.podium?.page(slot, to) ?? []),
      ...snapshots.flatMap(({ epoch }) => {
        const state = this.referee.snapshots.ownAt(epoch);
        const given = state && this.limiter.servesSnapshot(to);
        return given ? encodePacket({ snapshot: { epoch, state } }) : [];
      }),
    ];
    // Whoever asks for more than the match has has missed its end.
    const { roster } = this.referee;
    const motions =
      envelopes.some(({ epoch }) => epoch > roster.endEpoch) && this.parts.ending?.packet;
    if (motions) answers.push(motions);
    for (const bytes of answers) this.outbox.push({ type: 'send', to, bytes });
    return 'nothing';
  }
}

/** The highest place that has signed anything that the packet needs checked, or −1. */
function newestMemberIn(packet: Packet): number {
  switch (packet.type) {
    case 'envelope':
    case 'votes':
      return packet.envelope.author;
    case 'update':
      return packet.update.mover;
    case 'proof':
      return accusedIn(packet.proof);
    case 'testimony':
    case 'visit':
      return packet.header?.author ?? -1;
    case 'departure':
      return Math.max(
        packet.header?.author ?? -1,
        packet.report?.member ?? -1,
        packet.report?.absent ?? -1,
      );
    case 'leaders':
      return Math.max(-1, ...packet.headers.map(({ author }) => author));
    default:
      return -1;
  }
}

/** The alarm of a packet that came before it was due. */
class Redelivery {
  constructor(readonly arrival: Arrival) {}
}

/** The packet that an event brings: one that has just come, or one that has waited until it was due. */
export function arrivalIn(event: Event): Arrival | undefined {
  if (event.type === 'packet') return event;
  const waited = event.type === 'timer' && event.alarm instanceof Redelivery && event.alarm.arrival;
  return waited ? { ...waited, gossip: false, redelivered: true } : undefined;
}
