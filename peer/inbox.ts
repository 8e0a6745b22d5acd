import { encodePacket } from '../protocol/codec.js';
import type { Envelope } from '../protocol/envelope.js';
import type { Fetch, Notice } from '../protocol/generated/wire.js';
import type { Match } from '../protocol/match.js';
import { openPacket, type Packet, type Proof, type SectorPacket } from '../protocol/packet.js';
import { accusedIn, flawIn, segmentIn } from '../referee/proof.js';
import type { Referee } from '../referee/referee.js';
import { CatchUp, Fetches, heldEnvelopes, type HolderOf, type Request } from './catch-up.js';
import type { Event, Outbox, Refusal } from './machine.js';
import { RateLimiter } from './rate-limiter.js';
import type { UpdateReceiver } from './update-receiver.js';

/** What came of a packet: news, something known, something not for now, or a refusal. */
type Outcome = 'news' | 'known' | 'ignored' | Refusal;

/** The share of an epoch after which an envelope that has not come is asked for. */
export const GRACE = 0.5;

/** Where a node's envelopes come from. */
export interface Sources {
  /** The last epoch for which they are due. */
  lastEpoch: number;
  /** Whom to ask for one. Unset, its neighbours and its author take turns. */
  holderOf?: HolderOf;
  sectors?: SectorInbox;
}

/** What sectors add to a peer's inbox. */
export interface SectorInbox {
  /** Says why, if it is a packet that no honest peer would have sent. */
  take(packet: SectorPacket, from: number, nowMs: number): Refusal | undefined;
  /** Told of each complete envelope. */
  took(envelope: Envelope): void;
  noticed(from: number, notice: Notice): void;
  /** What else to ask for in this round, and whether there is reason for another round anyway. */
  round(dueEpoch: number): { requests: Request[]; unsettled: boolean };
}

/** Everything that a peer hears: it vets each packet for the referee, and asks for what is missing. */
export class Inbox {
  private readonly match: Match;
  private readonly self: number;
  private readonly limiter: RateLimiter;
  private readonly catchUp: CatchUp;
  /** Who has sent each held envelope directly. */
  private readonly senders = new WeakMap<Envelope, number[]>();

  constructor(
    private readonly referee: Referee,
    private readonly outbox: Outbox,
    private readonly sources: Sources,
    /** Without one, updates are no part of the match. */
    private readonly updateReceiver?: UpdateReceiver,
  ) {
    const { match, self } = referee;
    [this.match, this.self] = [match, self];
    this.limiter = new RateLimiter(match.schedule.epochMs, (from, reason) => {
      outbox.note({ what: 'dropped', from, reason });
      // The link is authenticated, so this falls on the sender, never on whom it posed as.
      referee.suspect(from, 'junk');
    });
    this.catchUp = new CatchUp(referee, self, sources.holderOf);
  }

  /** True if the packet was news. */
  receive({ from, bytes, gossip }: Extract<Event, { type: 'packet' }>, nowMs: number): boolean {
    if (!this.limiter.admits(from, nowMs)) return false;
    const packet = openPacket(this.match, bytes);
    if (packet && !gossip && packet.type !== 'envelope' && packet.type !== 'proof')
      return this.takeDirect(packet, from, nowMs);

    let outcome: Outcome = 'malformed';
    if (packet?.type === 'envelope' && !(gossip && this.match.sectors))
      outcome = this.takeEnvelope(packet.envelope, nowMs);
    if (packet?.type === 'proof') outcome = this.takeProof(packet.proof);
    const sound = outcome === 'news' || outcome === 'known';
    const direct = sound && !gossip && packet?.type === 'envelope' && packet.envelope;
    // With sectors, an author's own envelope comes directly, and can have been fetched meanwhile.
    const own = direct && this.match.sectors && direct.author === from;
    const replay = direct && !own && this.isFirstFrom(from, direct);

    if (outcome === 'news') {
      if (direct && this.sources.sectors && !this.referee.archive.follows(direct.author))
        this.chargeUnchained(from, direct);
      if (!gossip) return true;
      this.catchUp.met(from);
      this.outbox.push({ type: 'relay' });
    } else if (outcome !== 'known' && outcome !== 'ignored') {
      this.limiter.refuse(from, outcome);
    } else if (gossip) {
      // A fetch can overtake gossip, so this is no offence, but neither is it free.
      this.limiter.charge(from, 1 / this.match.peers);
    } else if (!this.limiter.excuses(from)) {
      if (replay) this.limiter.refuse(from, 'replayed');
      else this.limiter.charge(from);
    }
    return outcome === 'news';
  }

  /** Asks for what should be here by `nowMs` and is not. False if nothing is missing. */
  fetchMissing(nowMs: number): boolean {
    const { epochMs } = this.match.schedule;
    // 1e-6 stops rounding from putting a timer's own moment in the previous epoch.
    const dueEpoch = Math.min(
      this.sources.lastEpoch,
      Math.floor(nowMs / epochMs - GRACE + 1e-6) - 1,
    );
    const fetches = this.catchUp.round(dueEpoch);
    const more = this.sources.sectors?.round(dueEpoch);
    this.ask(more?.requests ?? [], fetches);
    this.outbox.noteVerified();
    return fetches.size > 0 || (more?.unsettled ?? false);
  }

  ask(requests: readonly Request[], fetches = new Fetches(this.self)): void {
    for (const { from, kind, slot } of requests) fetches.ask(from, kind, slot);
    for (const [to, fetch] of fetches) {
      this.limiter.asked(to, fetch.envelopes.length + fetch.proofs.length);
      this.outbox.push({ type: 'send', to, bytes: encodePacket({ fetch }) });
    }
  }

  /** Packets that are never relayed. True if it was news. */
  private takeDirect(
    packet: Exclude<Packet, { type: 'envelope' | 'proof' }>,
    from: number,
    nowMs: number,
  ): boolean {
    let refusal: Refusal | undefined;
    if (packet.type === 'notice') {
      if (!this.limiter.serves(from, 0)) return false;
      this.sources.sectors?.noticed(from, packet);
      return this.catchUp.heard(from, packet.convicted);
    } else if (packet.type === 'fetch') this.answer(from, packet.fetch);
    else if (packet.type === 'update')
      refusal = this.updateReceiver ? this.updateReceiver.take(packet.update, nowMs) : 'malformed';
    else if (!this.sources.sectors) refusal = 'malformed';
    else if (this.limiter.reads(from)) refusal = this.sources.sectors.take(packet, from, nowMs);
    if (refusal) this.limiter.refuse(from, refusal);
    return false;
  }

  private takeEnvelope(envelope: Envelope, nowMs: number): Outcome {
    const { referee } = this;
    const { author, epoch } = envelope;
    const { schedule } = this.match;
    const { archive, tally } = referee;
    const held = archive.get(author, epoch);
    if (held ? held.sameHeader(envelope) : archive.isPast(author, epoch) && !tally.waiting)
      return 'known';
    this.outbox.verified();
    if (!envelope.complete) return 'forged';

    const epochsEarly = (schedule.endMs(epoch) - nowMs) / schedule.epochMs;
    if (epochsEarly > GRACE) referee.suspect(author, 'early');
    if (schedule.isFarAhead(schedule.endTick(epoch), nowMs)) return 'ignored';
    if (this.match.sectors) {
      this.sources.sectors?.took(envelope);
      return referee.receive(envelope) ? 'news' : 'ignored';
    }
    const { refereeing } = envelope;
    if (!refereeing) return 'malformed';
    // Even an envelope behind a hole that can no longer be filled tells of proofs to fetch.
    this.catchUp.heard(author, refereeing.convicted);
    return referee.receive(envelope, refereeing) ? 'news' : 'ignored';
  }

  /** Envelopes of unfollowed authors expire early, so a resend must not count as new. */
  private chargeUnchained(from: number, { author }: Envelope): void {
    if (this.limiter.excuses(from)) return;
    if (author === from) this.limiter.charge(from, 1 / 4);
    else this.limiter.refuse(from, 'replayed');
  }

  /** A second copy over the same link may be the network's doing, and is no replay. */
  private isFirstFrom(from: number, { author, epoch }: Envelope): boolean {
    const held = this.referee.archive.get(author, epoch);
    if (!held) return true;
    const senders = this.senders.get(held) ?? [];
    if (senders.includes(from)) return false;
    this.senders.set(held, [...senders, from]);
    return true;
  }

  private takeProof(proof: Proof): Outcome {
    if (this.referee.standings.isConvicted(accusedIn(proof))) return 'known';
    this.outbox.verified(proof.exhibits.length + Number(proof.update !== undefined));
    if (flawIn(proof)) return 'forged';
    const segment = segmentIn(proof);
    if (segment) this.outbox.noteChecked([segment]);
    this.referee.convict(proof, false);
    return 'news';
  }

  private answer(to: number, fetch: Fetch): void {
    const items = fetch.envelopes.length + fetch.proofs.length + fetch.votes.length;
    if (!this.limiter.serves(to, items)) return;
    const proofs = fetch.proofs.flatMap(
      (accused) => this.referee.standings.proofAgainst(accused) ?? [],
    );
    const answers = [...heldEnvelopes(this.referee.archive, fetch), ...proofs];
    for (const bytes of answers) this.outbox.push({ type: 'send', to, bytes });
  }
}
