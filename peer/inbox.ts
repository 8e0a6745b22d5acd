import type { Envelope } from '../protocol/envelope.js';
import type { Fetch } from '../protocol/generated/wire.js';
import { LIMITS } from '../protocol/limits.js';
import type { Match } from '../protocol/match.js';
import { encodePacket } from '../protocol/codec.js';
import { openPacket, type Proof } from '../protocol/packet.js';
import { accusedIn, flawIn, segmentIn } from '../referee/proof.js';
import type { Referee } from '../referee/referee.js';
import { CatchUp, heldEnvelopes } from './catch-up.js';
import { Gate } from './gate.js';
import type { Lookout } from './lookout.js';
import type { Event, Outbox, Refusal } from './machine.js';

/** What came of a packet: news, something known, something not for now, or a refusal. */
type Outcome = 'news' | 'known' | 'ignored' | Refusal;

/** The share of an epoch after which an envelope that has not come is asked for. */
export const GRACE = 0.5;

/** For a node that is no peer: the last epoch for which envelopes are due, and who has them. */
export interface Sources {
  lastEpoch: number;
  holderOf?: (author: number) => number;
}

/** Everything that a peer hears: it vets each packet for the referee, and asks for what is missing. */
export class Inbox {
  private readonly gate: Gate;
  private readonly catchUp: CatchUp;
  /** Who has sent each held envelope directly. */
  private readonly senders = new WeakMap<Envelope, number[]>();

  constructor(
    private readonly match: Match,
    self: number,
    private readonly referee: Referee,
    private readonly outbox: Outbox,
    /** Without one, updates are no part of the match. */
    private readonly lookout?: Lookout,
    private readonly sources: Sources = { lastEpoch: match.schedule.lastEpoch },
  ) {
    this.gate = new Gate(match.schedule.epochMs, (from, reason) => {
      outbox.note({ what: 'dropped', from, reason });
      // The link is authenticated, so this falls on the sender, never on whom it posed as.
      referee.suspect(from, 'junk');
    });
    this.catchUp = new CatchUp(referee, self, sources.holderOf);
  }

  /** True if the packet was news. */
  receive({ from, bytes, gossip }: Extract<Event, { type: 'packet' }>, nowMs: number): boolean {
    if (!this.gate.admits(from, nowMs)) return false;
    const packet = openPacket(this.match, bytes);
    if (packet?.type === 'notice' && !gossip)
      return this.gate.serves(from, 0) && this.catchUp.heard(from, packet.convicted);
    if (packet?.type === 'fetch' && !gossip) {
      this.answer(from, packet.fetch);
      return false;
    }
    if (packet?.type === 'update' && !gossip && this.lookout) {
      const refusal = this.lookout.take(packet.update, nowMs);
      if (refusal) this.gate.refuse(from, refusal);
      return false;
    }

    let outcome: Outcome = 'malformed';
    if (packet?.type === 'envelope') outcome = this.takeEnvelope(packet.envelope, nowMs);
    if (packet?.type === 'proof') outcome = this.takeProof(packet.proof);
    const sound = outcome === 'news' || outcome === 'known';
    const replay =
      sound && !gossip && packet?.type === 'envelope' && this.isFirstFrom(from, packet.envelope);

    if (outcome === 'news') {
      if (!gossip) return true;
      this.catchUp.met(from);
      this.outbox.push({ type: 'relay' });
    } else if (outcome !== 'known' && outcome !== 'ignored') {
      this.gate.refuse(from, outcome);
    } else if (gossip) {
      // A fetch can overtake gossip, so this is no offence, but neither is it free.
      this.gate.charge(from, 1 / this.match.peers);
    } else if (!this.gate.excuses(from)) {
      if (replay) this.gate.refuse(from, 'replayed');
      else this.gate.charge(from);
    }
    return outcome === 'news';
  }

  /** Asks for what should be here by `nowMs` and is not. False if nothing is missing. */
  fetchMissing(nowMs: number): boolean {
    const { epochMs } = this.match.schedule;
    // A hair is added so that rounding cannot put a timer's own moment into the epoch before.
    const dueEpoch = Math.min(
      this.sources.lastEpoch,
      Math.floor(nowMs / epochMs - GRACE + 1e-6) - 1,
    );
    const requests = this.catchUp.round(dueEpoch);
    for (const [to, fetch] of requests) {
      this.gate.asked(to, fetch.envelopes.length + fetch.proofs.length);
      this.outbox.push({ type: 'send', to, bytes: encodePacket({ fetch }) });
    }
    return requests.size > 0;
  }

  private takeEnvelope(envelope: Envelope, nowMs: number): Outcome {
    const { referee } = this;
    const { author, epoch } = envelope;
    const { schedule } = this.match;
    const history = referee.histories[author];
    const held = history.get(epoch);
    if (held ? held.sameHeader(envelope) : epoch < history.next && !referee.disputes.waiting)
      return 'known';
    if (!envelope.complete) return 'forged';

    const epochsEarly = (schedule.endMs(epoch) - nowMs) / schedule.epochMs;
    if (epochsEarly > GRACE) referee.suspect(author, 'early');
    if (epochsEarly > LIMITS.epochsAhead) return 'ignored';
    const { refereeing } = envelope;
    if (!refereeing) return 'malformed';
    // Even from behind a hole that can no longer be filled, it tells of proofs to be had.
    this.catchUp.heard(author, refereeing.convicted);
    return referee.receive(envelope, refereeing) ? 'news' : 'ignored';
  }

  /** A second copy over the same link may be the network's doing, and is no replay. */
  private isFirstFrom(from: number, { author, epoch }: Envelope): boolean {
    const held = this.referee.histories[author].get(epoch);
    if (!held) return true;
    const senders = this.senders.get(held) ?? [];
    if (senders.includes(from)) return false;
    this.senders.set(held, [...senders, from]);
    return true;
  }

  private takeProof(proof: Proof): Outcome {
    if (this.referee.standings.isConvicted(accusedIn(proof))) return 'known';
    if (flawIn(this.match, proof)) return 'forged';
    const segment = segmentIn(proof);
    if (segment) this.outbox.noteChecked([segment]);
    this.referee.convict(proof, false);
    return 'news';
  }

  private answer(to: number, fetch: Fetch): void {
    if (!this.gate.serves(to, fetch.envelopes.length + fetch.proofs.length)) return;
    const proofs = fetch.proofs.flatMap(
      (accused) => this.referee.standings.proofAgainst(accused) ?? [],
    );
    const answers = [...heldEnvelopes(this.referee.histories, fetch), ...proofs];
    for (const bytes of answers) this.outbox.push({ type: 'send', to, bytes });
  }
}
