import { encodePacket } from '../protocol/codec.js';
import { NO_BYTES, type Bytes } from '../protocol/crypto.js';
import type { Envelope } from '../protocol/envelope.js';
import type { Leaders, Signed, Slot } from '../protocol/generated/wire.js';
import { LIMITS } from '../protocol/limits.js';
import { encodePage, type PodiumPacket } from '../protocol/packet.js';
import { epochsOfPage, Podium, type Contender, type Page } from '../referee/podium.js';
import type { Referee } from '../referee/referee.js';
import type { Request } from './catch-up.js';
import type { Outbox, Outcome } from './machine.js';
import type { Topology } from './topology.js';

/** A chain of which no page has come for this many rounds is passed over. */
const PATIENCE_ROUNDS = 5;
/** For this many rounds only tellers are asked, in turn. The first is a step nearer to the mover, and all are pulling the chain too. */
const TELLER_ROUNDS = 3;
const TELLERS_KEPT = 4;
const PAGES_PER_ROUND = 8;
const HEADERS_PER_PACKET = 64;
/** The share of an epoch for which news of leaders is gathered, so that most is outdone before it is passed on. */
const GATHERING = 0.1;

/** How the pulling of one chain goes. */
interface Pull {
  tellers: number[];
  /** Since its last page came. */
  rounds: number;
  told: boolean;
  /** By first epoch: the partners that wait for a page. */
  askers?: Map<number, Set<number>>;
}

/** When play has ended: spreads the best final headers, and pulls their chains. Its timers' alarm is `podium`. */
export class PodiumSync {
  podium: Podium;
  private readonly pulls = new Map<Contender, Pull>();
  /** Those that have had a place. */
  private readonly placed = new Set<Contender>();
  /** Those that told of leaders before any were due, and will not tell again unless asked. */
  private readonly hasty = new Set<number>();
  private readonly size: number;
  private gathering = false;
  private noted = '';

  constructor(
    private readonly referee: Referee,
    private readonly outbox: Outbox,
    size: number,
    private readonly topology: Pick<Topology, 'partners' | 'audience'>,
    /** Sends these requests at once. */
    private readonly ask: (requests: Request[]) => void,
  ) {
    this.size = referee.match.game.scored ? size : 0;
    this.podium = new Podium(referee, this.size);
  }

  /** Begins with the final headers that are here already: after a restart, or when the end has been moved. */
  restart(nowMs: number): void {
    const { archive, roster } = this.referee;
    this.podium = new Podium(this.referee, this.size);
    this.pulls.clear();
    this.notePlaces();
    for (const author of archive.histories.keys()) {
      const final = archive.get(author, roster.finalEpochOf(author));
      if (final) this.offer(final, nowMs);
    }
  }

  /** Call it with each envelope that is new here. */
  offer(envelope: Envelope, nowMs: number): void {
    if (this.size === 0 || !this.isFinal(envelope)) return;
    this.podium.claim(envelope);
    this.gather(nowMs);
  }

  take(packet: PodiumPacket, from: number, nowMs: number, bytes: Bytes): Outcome {
    if (packet.type === 'page') return this.takePage(packet.envelopes, from, bytes);
    const outcome = this.takeLeaders(packet.headers, from, nowMs);
    if (packet.all) {
      const named = packet.headers.map(({ author }) => author);
      this.send(
        this.podium.places.filter(({ claim }) => !named.includes(claim.author)),
        [from],
      );
    }
    return outcome;
  }

  /** Whether a leader's chain is on its way. Each is soon whole, or passed over. */
  get pulling(): boolean {
    return this.podium.leaders.some((one) => !one.passedOver && one.lackingPages.length > 0);
  }

  /** Tells its partners of the leaders that they have not had from it. */
  tell(): void {
    this.gathering = false;
    const untold = this.podium.leaders.filter((leader) => !this.pullOf(leader).told);
    for (const leader of untold) this.pullOf(leader).told = true;
    this.send(untold, this.topology.partners);
  }

  /** Before it finishes: a peer that was cut off or down as play ended has had no word of the leaders. */
  compare(): void {
    const headers = headersOf(this.podium.places).slice(0, HEADERS_PER_PACKET);
    const to = new Set([...this.topology.partners, ...this.hasty]);
    if (this.size > 0) this.publish({ headers, all: true }, [...to]);
  }

  round(dueEpoch: number): { requests: Request[]; unsettled: boolean } {
    const open = this.podium.leaders.filter(({ legal }) => !legal);
    // A peer whose clock was set back may be past its last envelope before any chain is due.
    if (dueEpoch < this.referee.roster.endEpoch)
      return { requests: [], unsettled: open.length > 0 };
    const requests = open.flatMap((contender) => this.pull(contender));
    this.tell();
    return { requests, unsettled: open.length > 0 };
  }

  /** A partner that asks too soon is sent the page when it comes. Otherwise most would end up asking the mover. */
  page({ author, epoch: first }: Slot, asker: number): Bytes | undefined {
    if (author >= this.referee.roster.size) return undefined;
    const contender = this.podium.find(author);
    const page = contender?.pages.get(first) ?? this.heldPage(author, first);
    if (!page && contender?.allPages.includes(first) && this.topology.partners.includes(asker)) {
      const askers = (this.pullOf(contender).askers ??= new Map<number, Set<number>>());
      askers.set(first, (askers.get(first) ?? new Set<number>()).add(asker));
    }
    return page?.packet;
  }

  /** Notes the places. False if they are as they were. */
  notePlaces(): boolean {
    const { places } = this.podium;
    const key = places.map(({ claim }) => claim.author).join();
    if (key === this.noted) return false;
    this.noted = key;
    this.retell(places);
    this.outbox.note({
      what: 'podium',
      places: places.map(({ claim }) => ({ peer: claim.author, score: claim.fields.score })),
      chains: places.map(({ allPages, pages }) =>
        allPages.map((first) => pages.get(first)!.packet),
      ),
    });
    return true;
  }

  private send(contenders: readonly Contender[], to: readonly number[]): void {
    const headers = headersOf(contenders);
    while (headers.length > 0)
      this.publish({ headers: headers.splice(0, HEADERS_PER_PACKET), all: false }, to);
  }

  private publish(leaders: Leaders, to: readonly number[]): void {
    if (to.length > 0) this.outbox.push({ type: 'publish', bytes: encodePacket({ leaders }), to });
  }

  /** A chain that came late may have come to this peer alone, when the others have stopped asking. */
  private retell(places: readonly Contender[]): void {
    const { referee, topology } = this;
    const over = referee.epoch >= referee.roster.lastEpochOf(referee.self);
    const late = places.filter((one) => (over || one.passedOver) && !this.placed.has(one));
    for (const place of places) this.placed.add(place);
    if (late.length > 0)
      this.send(late, [...new Set([...topology.partners, ...topology.audience])]);
  }

  private pull(contender: Contender): Request[] {
    const { author } = contender.claim;
    const pull = this.pullOf(contender);
    for (const first of contender.lackingPages) {
      const held = this.heldPage(author, first);
      if (held) this.podium.addPage(contender, held.envelopes, held.packet);
    }
    if (contender.lackingPages.length === 0) return [];
    contender.passedOver ||= pull.rounds >= PATIENCE_ROUNDS;
    return requestsFor(contender, this.holderOf(author, pull.tellers, pull.rounds++));
  }

  /** The mover alone is sure to have its chain, so it is asked every other round. But a thousand peers cannot all start there. */
  private holderOf(author: number, tellers: readonly number[], round: number): number {
    const { roster, epoch } = this.referee;
    if (tellers.length > 0 && round < TELLER_ROUNDS) return tellers[round % tellers.length];
    if ((round + Number(tellers.length > 0)) % 2 === 0) return author;
    const turn = round >> 1;
    return tellers.at(turn % tellers.length) ?? roster.otherAt(turn, epoch);
  }

  /** A mover may pad its segments until their page fits in no packet. Nobody else could read that page. */
  private heldPage(author: number, first: number): Page | undefined {
    const { archive, match, roster, self } = this.referee;
    // A mover gives its own chain as far as that goes, so that it can be replayed in mid-match.
    const signed = author === self ? archive.history(self).next - 1 : Infinity;
    const last = Math.min(roster.finalEpochOf(author), signed);
    const chain = { firstEpoch: match.firstEpochOf(author), epoch: last };
    const envelopes = epochsOfPage(match, chain, first).map((epoch) => archive.get(author, epoch));
    const whole = envelopes.length > 0 && envelopes.every((envelope) => envelope !== undefined);
    if (!whole) return undefined;
    const packet = encodePage(envelopes);
    return packet.length <= LIMITS.packetBytes ? { envelopes, packet } : undefined;
  }

  private takeLeaders(headers: readonly Envelope[], from: number, nowMs: number): Outcome {
    const { match } = this.referee;
    let outcome: Outcome = 'nothing';
    for (const header of headers) {
      if (!match.open && !this.isFinal(header)) return 'malformed';
      // In an open match the sender may know of an end that this peer has yet to hear of.
      const early = !this.isFinal(header) || match.schedule.isEarly(header.epoch, nowMs);
      if (early) this.hasty.add(from);
      if (this.size === 0 || early) continue;
      if (!this.podium.find(header.author)?.claim.sameHeader(header)) {
        this.outbox.verified();
        if (!header.authentic) return 'forged';
        outcome = 'news';
      }
      const contender = this.podium.claim(header);
      const pull = this.pullOf(contender);
      const { tellers, rounds } = pull;
      if (tellers.length < TELLERS_KEPT && !tellers.includes(from))
        pull.tellers = tellers.concat(from);
      if (rounds >= TELLER_ROUNDS && this.podium.leaders.includes(contender))
        this.ask(requestsFor(contender, from));
    }
    if (outcome === 'news') this.gather(nowMs);
    return outcome;
  }

  private takePage(envelopes: readonly Envelope[], from: number, packet: Bytes): Outcome {
    const [{ author, epoch: first }] = envelopes;
    const contender = this.podium.find(author);
    const pull = contender && this.pulls.get(contender);
    if (!pull || contender.pages.has(first)) return 'nothing';
    const epochs = epochsOfPage(this.referee.match, contender.claim.fields, first);
    const isWhole =
      envelopes.length === epochs.length &&
      envelopes.every((one, i) => one.author === author && one.epoch === epochs[i]);
    if (!isWhole) return this.referee.match.open ? 'nothing' : 'malformed';
    this.outbox.verified(envelopes.length);
    if (!envelopes.every((one) => one.authentic && one.has('segment'))) return 'forged';
    pull.rounds = 0;
    pull.tellers = [from, ...pull.tellers.filter((one) => one !== from)].slice(0, TELLERS_KEPT);
    this.podium.addPage(contender, envelopes, packet);
    const to = [...(pull.askers?.get(first) ?? [])].filter((asker) => asker !== from);
    if (to.length > 0) this.outbox.push({ type: 'publish', bytes: packet, to });
    return 'news';
  }

  private isFinal({ author, epoch, fields }: Envelope): boolean {
    return epoch === this.referee.roster.finalEpochOf(author) && !fields.retired;
  }

  private pullOf(contender: Contender): Pull {
    if (!this.pulls.has(contender))
      this.pulls.set(contender, { tellers: [], rounds: 0, told: false, askers: undefined });
    return this.pulls.get(contender)!;
  }

  private gather(nowMs: number): void {
    if (this.gathering) return;
    this.gathering = true;
    const atMs = nowMs + GATHERING * this.referee.match.schedule.epochMs;
    this.outbox.push({ type: 'timer', atMs, alarm: 'podium' });
  }
}

function headersOf(contenders: readonly Contender[]): Signed[] {
  return contenders.map(({ claim }) => claim.header);
}

function requestsFor({ claim: { author }, lackingPages }: Contender, from: number): Request[] {
  return lackingPages
    .slice(0, PAGES_PER_ROUND)
    .map((epoch) => ({ from, kind: 'pages', slot: { author, epoch, header: NO_BYTES } }));
}
