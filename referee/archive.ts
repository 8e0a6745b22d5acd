import type { Bytes } from '../protocol/crypto.js';
import type { Envelope, Segment } from '../protocol/envelope.js';
import { LIMITS } from '../protocol/limits.js';
import type { Match } from '../protocol/match.js';
import { openOwnEnvelope } from '../protocol/packet.js';
import { History } from './history.js';

/** The authors whose chains a peer holds, unless it holds everyone's. In an open match they are taken on as it goes. */
export function followedBy({ sectors, open }: Match, self: number): number[] | undefined {
  return sectors && [self, ...(open ? [] : sectors.keptBy(self))];
}

/**
 * The envelopes that one node holds: its own whole chain, the recent chain of each author that it
 * follows, and with sectors a few envelopes of the movers that it was near or refereed.
 */
export class Archive {
  /** By author, in the roster's order. */
  readonly histories = new Map<number, History>();
  /** How long an envelope is kept whose author is not followed. */
  readonly unchainedEpochs: number;
  /** The authors that are not followed, and have failed to show an old envelope. */
  readonly holed = new Set<number>();
  /** The authors that have long owed this node a snapshot, which counts as a hole. */
  readonly withholding = new Set<number>();
  /** The envelopes of authors that it does not follow: by epoch, and then by author. */
  private readonly unchained = new Map<number, Map<number, Envelope>>();
  /** Its own envelopes that its history has forgotten, as packets, which are far smaller. */
  private readonly ownPast: Bytes[] = [];

  constructor(
    private readonly match: Match,
    private readonly self: number,
    followed: readonly number[],
    /** Whether it follows each member that is admitted. */
    private readonly followsAll = false,
  ) {
    const { schedule, game } = match;
    for (const author of followed.toSorted((a, b) => a - b)) this.follow(author);
    this.unchainedEpochs = Math.max(
      schedule.atLeast(LIMITS.unchained),
      (game.citationLag ?? 0) + 1,
    );
  }

  admitted(member: number): void {
    if (this.followsAll) this.follow(member);
  }

  /** A newcomer takes each chain up where its own begins. Only the podium needs what came before. */
  private follow(author: number, from = 0): void {
    const { match, self } = this;
    const since = match.find(self) ? match.firstEpochOf(self) - 1 : 0;
    const first = Math.max(from, since, match.firstEpochOf(author));
    const keep = (epoch: number, packet: Bytes): void =>
      void (this.ownPast[epoch] = packet.slice());
    this.histories.set(author, new History(match, first, author === self ? keep : undefined));
  }

  /** For a keeper in an open match: from `epoch` on it holds these authors' chains, and no other but its own. */
  keep(authors: readonly number[], epoch: number): void {
    for (const [author, history] of this.histories) {
      if (author === this.self || authors.includes(author)) continue;
      this.histories.delete(author);
      for (const held of history.all)
        if (held.epoch >= epoch - this.unchainedEpochs) this.add(held);
    }
    for (const author of authors.filter((one) => !this.follows(one))) {
      const held = this.get(author, epoch);
      this.follow(author, epoch);
      if (held) this.add(held);
    }
  }

  follows(author: number): boolean {
    return this.histories.has(author);
  }

  /** Of an author that it follows. */
  history(author: number): History {
    return this.histories.get(author)!;
  }

  get(author: number, epoch: number): Envelope | undefined {
    // A copy, since a cache may keep what it decodes with the bytes.
    const past = author === this.self && this.ownPast[epoch];
    if (past) return openOwnEnvelope(this.match, past.slice());
    return this.histories.get(author)?.get(epoch) ?? this.unchained.get(epoch)?.get(author);
  }

  /** The segment, unless it lies behind a hole. */
  shown(author: number, epoch: number): Segment | undefined {
    const history = this.histories.get(author);
    const hidden = history ? epoch >= history.next : this.holed.has(author);
    return hidden || this.withholding.has(author) ? undefined : this.get(author, epoch)?.segment;
  }

  /** Whether, in `epoch`, an envelope of the author's has been missing for long. */
  hasOldHole(author: number, epoch: number): boolean {
    const history = this.histories.get(author);
    if (this.withholding.has(author)) return true;
    if (!history) return this.holed.has(author);
    return history.next < epoch - this.match.schedule.atLeast(LIMITS.oldHole);
  }

  /** Whether the epoch is one that its author's chain has passed, held or not. */
  isPast(author: number, epoch: number): boolean {
    return epoch < (this.histories.get(author)?.next ?? 0);
  }

  /** All whose envelope for `epoch` may be here, in the roster's order. */
  authorsIn(epoch: number): number[] {
    const authors = [...this.histories.keys(), ...(this.unchained.get(epoch)?.keys() ?? [])];
    return [...new Set(authors)].sort((a, b) => a - b);
  }

  /** Returns the envelopes that can now be shown. Undefined if it is not new, or is not kept. */
  add(envelope: Envelope): Envelope[] | undefined {
    const { author, epoch } = envelope;
    const history = this.histories.get(author);
    if (history) return history.wants(epoch) ? history.add(envelope) : undefined;
    let unchained = this.unchained.get(epoch);
    if (!unchained) this.unchained.set(epoch, (unchained = new Map<number, Envelope>()));
    if (unchained.has(author)) return undefined;
    unchained.set(author, envelope);
    return this.holed.has(author) ? [] : [envelope];
  }

  /** As `epoch` ends. */
  forgetUnchained(epoch: number): void {
    for (const held of this.unchained.keys())
      if (held < epoch - this.unchainedEpochs) this.unchained.delete(held);
  }
}
