import { encodePacket } from '../protocol/codec.js';
import { NO_BYTES, type Bytes } from '../protocol/crypto.js';
import type { Envelope } from '../protocol/envelope.js';
import { LIMITS } from '../protocol/limits.js';
import { encodePage, type PodiumPacket } from '../protocol/packet.js';
import { epochsOfPage, Podium, type Contender, type Page } from '../referee/podium.js';
import type { Referee } from '../referee/referee.js';
import type { Request } from './catch-up.js';
import type { Outbox, Outcome } from './machine.js';

/** A chain of which no page has come for this many rounds is passed over. */
const PATIENCE_ROUNDS = 5;
/** For this many rounds only the first teller is asked. It is a step nearer to the mover, and is pulling the chain too. */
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
}

/** When play has ended: spreads the best final headers, and pulls their chains. Its timers' alarm is `podium`. */
export class PodiumSync {
  readonly podium: Podium;
  /** How many chains it has passed over. */
  passedOver = 0;
  private readonly pulls = new Map<Contender, Pull>();
  private readonly size: number;
  private gathering = false;
  private noted = '';

  constructor(
    private readonly referee: Referee,
    private readonly outbox: Outbox,
    size: number,
    /** See `Topology.partners`. */
    private readonly partners: readonly number[],
  ) {
    this.size = referee.match.game.scored ? size : 0;
    this.podium = new Podium(referee, this.size);
  }

  /** Call it with each envelope that is new here, or restored. */
  offer(envelope: Envelope, nowMs: number): void {
    const { match } = this.referee;
    if (this.size === 0 || envelope.epoch !== match.finalEpochOf(envelope.author)) return;
    this.podium.claim(envelope);
    this.gather(nowMs);
  }

  take(packet: PodiumPacket, from: number, nowMs: number, bytes: Bytes): Outcome {
    return packet.type === 'page'
      ? this.takePage(packet.envelopes, bytes)
      : this.takeLeaders(packet.headers, from, nowMs);
  }

  /** Tells its partners of the leaders that they have not had from it. With `again`, of all. */
  tell(again = false): void {
    this.gathering = false;
    if (this.partners.length === 0) return;
    const untold = this.podium.leaders.filter((leader) => again || !this.pullOf(leader).told);
    for (const leader of untold) this.pullOf(leader).told = true;
    while (untold.length > 0) {
      const headers = untold.splice(0, HEADERS_PER_PACKET).map(({ claim }) => claim.header);
      const bytes = encodePacket({ leaders: { headers } });
      this.outbox.push({ type: 'publish', bytes, to: this.partners });
    }
  }

  round(dueEpoch: number): { requests: Request[]; unsettled: boolean } {
    if (dueEpoch < this.referee.match.schedule.playEpochs - 1)
      return { requests: [], unsettled: false };
    const open = this.podium.leaders.filter(({ legal }) => !legal);
    const requests = open.flatMap((contender) => this.pull(contender));
    this.tell();
    return { requests, unsettled: open.length > 0 };
  }

  /** For another peer: the page of the author's chain that starts at `first`. */
  page(author: number, first: number): Bytes | undefined {
    if (author >= this.referee.match.peers) return undefined;
    return (this.podium.find(author)?.pages.get(first) ?? this.heldPage(author, first))?.packet;
  }

  /** Notes the places. False if they are as they were. */
  notePlaces(): boolean {
    const { places } = this.podium;
    const key = places.map(({ claim }) => claim.author).join();
    if (key === this.noted) return false;
    this.noted = key;
    this.outbox.note({
      what: 'podium',
      places: places.map(({ claim }) => ({ peer: claim.author, score: claim.fields.score })),
      chains: places.map(({ allPages, pages }) =>
        allPages.map((first) => pages.get(first)!.packet),
      ),
    });
    return true;
  }

  private pull(contender: Contender): Request[] {
    const { author } = contender.claim;
    const pull = this.pullOf(contender);
    const lacking = contender.allPages.filter((first) => {
      if (contender.pages.has(first)) return false;
      const held = this.heldPage(author, first);
      if (held) this.podium.addPage(contender, held.envelopes, held.packet);
      return !held;
    });
    if (lacking.length === 0) return [];
    if (!contender.passedOver && pull.rounds >= PATIENCE_ROUNDS) {
      contender.passedOver = true;
      this.passedOver++;
    }
    const from = this.holderOf(author, pull.tellers, pull.rounds++);
    return lacking
      .slice(0, PAGES_PER_ROUND)
      .map((epoch) => ({ from, kind: 'pages', slot: { author, epoch, header: NO_BYTES } }));
  }

  /** The mover alone is sure to have its chain, so it is asked every other round. But a thousand peers cannot all start there. */
  private holderOf(author: number, tellers: readonly number[], round: number): number {
    const { match, self } = this.referee;
    if (tellers.length > 0 && round < TELLER_ROUNDS) return tellers[0];
    if ((round + Number(tellers.length > 0)) % 2 === 0) return author;
    const turn = round >> 1;
    return (
      tellers.at(turn % tellers.length) ?? (self + 1 + (turn % (match.peers - 1))) % match.peers
    );
  }

  /** A mover may pad its segments until their page fits in no packet. Nobody else could read that page. */
  private heldPage(author: number, first: number): Page | undefined {
    const { archive, match } = this.referee;
    const envelopes = epochsOfPage(match, author, first).map((epoch) => archive.get(author, epoch));
    const whole = envelopes.length > 0 && envelopes.every((envelope) => envelope !== undefined);
    if (!whole) return undefined;
    const packet = encodePage(envelopes);
    return packet.length <= LIMITS.packetBytes ? { envelopes, packet } : undefined;
  }

  private takeLeaders(headers: readonly Envelope[], from: number, nowMs: number): Outcome {
    const { match } = this.referee;
    let outcome: Outcome = 'nothing';
    for (const header of headers) {
      if (header.epoch !== match.finalEpochOf(header.author)) return 'malformed';
      if (this.size === 0 || match.schedule.isEarly(header.epoch, nowMs)) continue;
      if (!this.podium.find(header.author)?.claim.sameHeader(header)) {
        this.outbox.verified();
        if (!header.authentic) return 'forged';
        outcome = 'news';
      }
      const { tellers } = this.pullOf(this.podium.claim(header));
      if (tellers.length < TELLERS_KEPT && !tellers.includes(from)) tellers.push(from);
    }
    if (outcome === 'news') this.gather(nowMs);
    return outcome;
  }

  private takePage(envelopes: readonly Envelope[], packet: Bytes): Outcome {
    const [{ author, epoch: first }] = envelopes;
    const contender = this.podium.find(author);
    const pull = contender && this.pulls.get(contender);
    if (!pull || contender.pages.has(first)) return 'nothing';
    const epochs = epochsOfPage(this.referee.match, author, first);
    const isWhole =
      envelopes.length === epochs.length &&
      envelopes.every((one, i) => one.author === author && one.epoch === epochs[i]);
    if (!isWhole) return 'malformed';
    this.outbox.verified(envelopes.length);
    if (!envelopes.every((one) => one.authentic && one.has('segment'))) return 'forged';
    pull.rounds = 0;
    this.podium.addPage(contender, envelopes, packet);
    return 'news';
  }

  private pullOf(contender: Contender): Pull {
    if (!this.pulls.has(contender))
      this.pulls.set(contender, { tellers: [], rounds: 0, told: false });
    return this.pulls.get(contender)!;
  }

  private gather(nowMs: number): void {
    if (this.gathering || this.partners.length === 0) return;
    this.gathering = true;
    const atMs = nowMs + GATHERING * this.referee.match.schedule.epochMs;
    this.outbox.push({ type: 'timer', atMs, alarm: 'podium' });
  }
}
